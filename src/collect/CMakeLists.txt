clgap_library(collect
  SOURCES backlog.cpp
          collector.cpp holdings_tracker.cpp job.cpp job_environment.cpp mapped_pool.cpp
          pool_drain.cpp record_translator.cpp spool.cpp stamp_scale.cpp
  USES clgap_analysis clgap_trace clgap_wire spdlog::spdlog)
clgap_hot(clgap_collect)
