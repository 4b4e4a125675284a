add_executable(plain_launch plain_launch.cpp)
target_link_libraries(plain_launch PRIVATE clgap_options OpenCL::OpenCL)
add_executable(host_calls host_calls.cpp)
target_link_libraries(host_calls PRIVATE clgap_options OpenCL::OpenCL)
