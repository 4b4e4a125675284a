#include "recorder/special_hooks.hpp"

namespace clgap::recorder {
namespace {

template <Function F>
void* address_of_hook() {
  if constexpr (std::is_null_pointer_v<decltype(special<F>)>) {
    return reinterpret_cast<void*>(&Hook<F>::template entry<Hook<F>::recorded>);
  } else {
    return reinterpret_cast<void*>(&Hook<F>::template entry<special<F>>);
  }
}

}  // namespace

void* hook_address(Function function) {
  switch (function) {
#define CLGAP_CORE(name, parameters, version, traits) CLGAP_EXTENSION(name, traits)
#define CLGAP_EXTENSION(name, traits) \
  case Function::name: return address_of_hook<Function::name>();
#include "wire/entry_points.def"
  }
  return nullptr;
}

}  // namespace clgap::recorder
