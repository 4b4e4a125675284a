// Stands for a loader that a program brings along. It claims 42 platforms, which no other does.

#include <CL/cl.h>

cl_int clGetPlatformIDs(cl_uint /*num_entries*/, cl_platform_id* /*platforms*/,
                        cl_uint* num_platforms) {
  *num_platforms = 42;
  return CL_SUCCESS;
}
