find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
clgap_library(trace
  SOURCES block_file.cpp event_codec.cpp trace_reader.cpp trace_writer.cpp
  USES clgap_base ${ZSTD_LIBRARY})
target_include_directories(clgap_trace SYSTEM PRIVATE ${ZSTD_INCLUDE_DIR})
clgap_hot(clgap_trace)
