// Opens the loader that its argument names, enqueues 10 markers, closes it, and does it all again.

#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>

#define CALL(name) reinterpret_cast<decltype(&(name))>(dlsym(loader, #name))

int main(int /*argc*/, char** argv) {
  for (int round = 0; round < 2; ++round) {
    void* loader = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (loader == nullptr) return 1;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    CALL(clGetPlatformIDs)(1, &platform, nullptr);
    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = CALL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, nullptr);
    for (int i = 0; i < 10; ++i) CALL(clEnqueueMarkerWithWaitList)(queue, 0, nullptr, nullptr);
    std::printf("finished with %d\n", CALL(clFinish)(queue));
    dlclose(loader);
  }
}
