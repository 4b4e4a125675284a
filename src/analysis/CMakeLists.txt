clgap_library(analysis
  SOURCES analyser.cpp call_tally.cpp clock_follower.cpp clock_line.cpp command_placer.cpp
          command_tally.cpp command_tracker.cpp ledger_keeper.cpp recording_cost.cpp
          run_difference.cpp sample_book.cpp stamp_judge.cpp timeline.cpp trust_log.cpp
          window_log.cpp
  USES clgap_base)
clgap_hot(clgap_analysis)
