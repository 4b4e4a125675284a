clgap_library(export
  SOURCES perfetto_file.cpp run_tracks.cpp
  USES clgap_analysis protozero::protozero)
