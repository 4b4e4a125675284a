clgap_library(report
  SOURCES json_printer.cpp json_reader.cpp page.cpp text_advice.cpp text_compare.cpp text_cycle.cpp
          text_devices.cpp text_floor.cpp text_printer.cpp text_recording.cpp text_run.cpp
          text_whatif.cpp
  USES clgap_analysis)
