// The layer interface of cl_loader_layers.

#include <CL/cl_layer.h>

#include "recorder/reply.hpp"
#include "recorder/routing.hpp"

#define CLGAP_EXPORT extern "C" [[gnu::visibility("default")]]

CLGAP_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size,
                                   void* param_value, std::size_t* param_value_size_ret) {
  using clgap::recorder::reply;
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  switch (param_name) {
    case CL_LAYER_API_VERSION:
      return reply(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
    case CL_LAYER_NAME:
      return reply("clgap", sizeof "clgap", param_value_size, param_value, param_value_size_ret);
    default: return CL_INVALID_VALUE;
  }
}

CLGAP_EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries,
                                              const cl_icd_dispatch* target_dispatch,
                                              cl_uint* num_entries_ret,
                                              const cl_icd_dispatch** layer_dispatch_ret,
                                              const cl_properties* /*properties*/) {
  if (target_dispatch == nullptr || num_entries_ret == nullptr || layer_dispatch_ret == nullptr) {
    return CL_INVALID_VALUE;
  }
  *layer_dispatch_ret = clgap::recorder::join_as_layer(*target_dispatch, num_entries);
  *num_entries_ret = sizeof(cl_icd_dispatch) / sizeof(void*);
  return *layer_dispatch_ret == nullptr ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

CLGAP_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                cl_uint* num_entries_ret,
                                const cl_icd_dispatch** layer_dispatch_ret) {
  return clInitLayerWithProperties(num_entries, target_dispatch, num_entries_ret,
                                   layer_dispatch_ret, nullptr);
}

/// Nothing is torn down: the program may still call OpenCL from its own destructors.
CLGAP_EXPORT cl_int clDeinitLayer() { return CL_SUCCESS; }
