find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
clgap_library(export
  SOURCES perfetto_file.cpp run_tracks.cpp
  USES clgap_analysis)
target_include_directories(clgap_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
