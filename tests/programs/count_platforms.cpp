#include <CL/cl.h>

#include <cstdio>

int main() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::printf("%u platforms\n", count);
}
