clgap_library(advice
  SOURCES comparison.cpp findings.cpp host_findings.cpp projection.cpp queue_findings.cpp remedy.cpp
          savings.cpp stalls.cpp sweep_ranking.cpp
  USES clgap_analysis)
