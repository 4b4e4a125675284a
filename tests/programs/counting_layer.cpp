// Stands for a user's own layer. It prints a line for each clFinish.

#include <CL/cl_layer.h>

#include <cstdio>
#include <cstring>

namespace {
const cl_icd_dispatch* next = nullptr;
cl_icd_dispatch table{};
}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t /*param_value_size*/, void* param_value,
                      std::size_t* /*param_value_size_ret*/) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  std::memcpy(param_value, &version, sizeof version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint /*num_entries*/, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  next = target_dispatch;
  table.clFinish = [](cl_command_queue queue) {
    std::puts("the layer saw clFinish");
    return next->clFinish(queue);
  };
  *num_entries_ret = sizeof table / sizeof(void*);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}
