clgap_library(device
  SOURCES catalog.cpp host_memory.cpp session.cpp
  USES clgap_base OpenCL::OpenCL)
# OpenCL 1.2 is all that the benchmarks need, and every driver has it.
target_compile_definitions(clgap_device PUBLIC
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
  CL_TARGET_OPENCL_VERSION=120)
