add_executable(clgap
  arguments.cpp cycle.cpp devices.cpp floor.cpp main.cpp outputs.cpp progress_line.cpp)
target_link_libraries(clgap PRIVATE clgap_bench clgap_report CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(clgap PRIVATE CLGAP_VERSION="${PROJECT_VERSION}")
