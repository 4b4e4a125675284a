clgap_library(analysis
  SOURCES analyser.cpp clock_follower.cpp clock_line.cpp command_tally.cpp command_tracker.cpp
          ledger_keeper.cpp stamp_judge.cpp timeline.cpp trust_log.cpp
  USES clgap_base)
