add_executable(plain_launch plain_launch.cpp)
target_link_libraries(plain_launch PRIVATE clgap_options OpenCL::OpenCL)
