#include "booster/printing.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string_view>

namespace clgap::booster {
namespace {

struct Free {
  void operator()(char* text) const { std::free(text); }
};
using Text = std::unique_ptr<char, Free>;

Text room_for(std::size_t bytes) { return Text(static_cast<char*>(std::calloc(bytes + 1, 1))); }

/// Null if the driver does not say.
template <Function F, class... Subject>
Text text_of(Subject... subject) {
  std::size_t bytes = 0;
  if (direct<F>()(subject..., 0, nullptr, &bytes) != CL_SUCCESS) return nullptr;
  Text text = room_for(bytes);
  if (text && bytes > 0 && direct<F>()(subject..., bytes, text.get(), nullptr) != CL_SUCCESS)
    return nullptr;
  return text;
}

/// Joins the lines that end in a backslash.
void splice(char* text) {
  const char* from = text;
  for (; *from != 0; ++from) {
    const char* const after = *from == '\\' ? from + 1 + std::strspn(from + 1, " \t\r") : from;
    if (after != from && *after == '\n') {
      from = after;
    } else {
      *text++ = *from;
    }
  }
  *text = 0;
}

/// Whether the preprocessor could get the word from this text.
bool may_spell_printf(const Text& text) {
  if (!text) return true;
  splice(text.get());
  constexpr std::array signs{"printf", "include", "import", "imacros", "##",
                             "%:",     "?\?/",    "?\?=",   "asm"};
  return std::ranges::any_of(
      signs, [&](const char* sign) { return std::strstr(text.get(), sign) != nullptr; });
}

/// NVIDIA's binaries are PTX, which names every function that it calls. Other drivers' say nothing,
/// and may take seconds to make.
bool is_silent_ptx(cl_program program, cl_device_id device) {
  constexpr cl_uint nvidia = 0x10de;
  if (info<cl_uint, Function::clGetDeviceInfo>(device, cl_uint{CL_DEVICE_VENDOR_ID}) != nvidia)
    return false;
  // This fails for a program of several devices.
  const auto bytes =
      info<std::size_t, Function::clGetProgramInfo>(program, cl_uint{CL_PROGRAM_BINARY_SIZES});
  const Text binary = room_for(bytes);
  char* place = binary.get();
  return bytes > 0 && binary &&
         direct<Function::clGetProgramInfo>()(program, CL_PROGRAM_BINARIES, sizeof place,
                                              static_cast<void*>(&place), nullptr) == CL_SUCCESS &&
         std::strlen(place) + 1 >= bytes && std::strstr(place, ".entry") != nullptr &&
         std::strstr(place, "printf") == nullptr;
}

}  // namespace

Hindrance printing_of(cl_program program) {
  const auto devices = info<std::array<cl_device_id, 64>, Function::clGetProgramInfo>(
      program, cl_uint{CL_PROGRAM_DEVICES});
  if (devices[0] == nullptr) return Hindrance::may_print;
  const Text source = text_of<Function::clGetProgramInfo>(program, cl_uint{CL_PROGRAM_SOURCE});
  const auto has_telling_options = [&](cl_device_id device) {
    if (device == nullptr) return false;
    const Text options = text_of<Function::clGetProgramBuildInfo>(
        program, device, cl_uint{CL_PROGRAM_BUILD_OPTIONS});
    // pyopencl names a folder to look in, whose path may hold any word.
    for (char* at = options.get(); at != nullptr && (at = std::strstr(at, "-I")) != nullptr;) {
      const std::size_t flag = 2 + std::strspn(at + 2, " ");
      std::memset(at, ' ', flag + std::strcspn(at + flag, " \t\n"));
    }
    return may_spell_printf(options);
  };
  const bool has_source = source && *source != 0;
  const bool is_plain =
      has_source && !may_spell_printf(source) && std::ranges::none_of(devices, has_telling_options);
  if (is_plain || is_silent_ptx(program, devices[0])) return Hindrance::none;
  return has_source ? Hindrance::may_print : Hindrance::no_source;
}

}  // namespace clgap::booster
