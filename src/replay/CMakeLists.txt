clgap_library(replay
  SOURCES run_replay.cpp saved_results.cpp trace_analysis.cpp
  USES clgap_advice clgap_report clgap_trace)
