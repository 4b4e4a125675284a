// The layer interface of cl_loader_layers.

#include <CL/cl_layer.h>

#include <cstring>

#include "recorder/reply.hpp"
#include "recorder/routing.hpp"

namespace {

// ocl-icd splits OPENCL_LAYERS by writing over its colons, so a child process would get only the
// first layer, which is ours. The colon after ours is put back once the loader is past it.
constexpr const char* layers_variable = "OPENCL_LAYERS";
constinit char* layers = nullptr;
constinit char* first_colon = nullptr;

[[gnu::constructor]] void find_first_colon() {
  layers = std::getenv(layers_variable);
  if (layers != nullptr) first_colon = std::strchr(layers, ':');
}

void restore_first_colon() {
  if (first_colon != nullptr && std::getenv(layers_variable) == layers) *first_colon = ':';
}

}  // namespace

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
  restore_first_colon();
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
