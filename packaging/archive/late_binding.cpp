// Defines the functions of the shared libraries that the archive's program uses, so that each
// library is opened at its first use. The OpenCL loader is the machine's, and may be missing. The
// bundled ones stay out of the global scope, where a driver's symbols would be bound to them.

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <elfutils/version.h>
#include <fmt/core.h>
#include <microhttpd.h>
#include <sqlite3.h>

#include <atomic>
#include <cstdarg>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

/// A preloaded library comes first, as it would for a program that is linked to the loader.
void* from_loader(const char* function) {
  static const std::string failure =
      dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_GLOBAL) == nullptr ? dlerror() : "";
  if (void* address = dlsym(RTLD_DEFAULT, function)) return address;
  if (failure.empty())
    throw DriverError(fmt::format("the OpenCL loader lacks {}. Install a newer one.", function));
  throw DriverError(
      fmt::format("no OpenCL loader was found ({}). Run this on a node with a GPU, or put the "
                  "folder of its libOpenCL.so.1 on LD_LIBRARY_PATH.",
                  printable(failure)));
}

void* from_bundle(const char* library, const char* function) {
  void* module = dlopen((bundled_libraries_folder() / library).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = module == nullptr ? nullptr : dlsym(module, function);
  if (address == nullptr) {
    throw InputError(
        fmt::format("a library of clgap's cannot be used ({}). Unpack all of the "
                    "archive again.",
                    printable(dlerror())));
  }
  return address;
}

void* from_dw(const char* function) { return from_bundle("clgap-libdw.so.1", function); }
void* from_sqlite(const char* function) { return from_bundle("clgap-libsqlite3.so.0", function); }
void* from_mhd(const char* function) { return from_bundle("clgap-libmicrohttpd.so.12", function); }

template <auto Bind, class Result, class... Parameters>
Result first_call(Parameters... arguments) {
  return Bind()(arguments...);
}

}  // namespace

// The function jumps through a slot, as an entry of the PLT does, and so costs the same.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLGAP_LATE(find, name)                                                       \
  extern "C" std::atomic<decltype(&name)> clgap_slot_##name;                         \
  namespace {                                                                        \
  auto bind_##name() {                                                               \
    return clgap_slot_##name = reinterpret_cast<decltype(&name)>(find(#name));       \
  }                                                                                  \
  }                                                                                  \
  constinit std::atomic<decltype(&name)> clgap_slot_##name{first_call<bind_##name>}; \
  asm(".pushsection .text; .globl " #name "; .hidden " #name "; .type " #name        \
      ", @function; " #name ": jmp *clgap_slot_" #name "(%rip); .popsection");

#define CLGAP_CORE(name, parameters, version, traits) CLGAP_LATE(from_loader, name)
#define CLGAP_EXTENSION(name, traits)
#include "late_functions.def"
#include "wire/entry_points.def"
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace clgap

// A template cannot pass on C's variable arguments, so these are written out.

/// Only for the options that are switched on or off.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sqlite3_db_config(sqlite3* connection, int option, ...) {
  static const auto set =
      reinterpret_cast<decltype(&sqlite3_db_config)>(clgap::from_sqlite("sqlite3_db_config"));
  std::va_list values;
  va_start(values, option);
  const int on = va_arg(values, int);
  int* const now = va_arg(values, int*);
  va_end(values);
  return set(connection, option, on, now);
}

/// No kind of information takes a further argument.
const MHD_ConnectionInfo* MHD_get_connection_info(MHD_Connection* connection,
                                                  MHD_ConnectionInfoType info_type, ...) {
  static const auto get = reinterpret_cast<decltype(&MHD_get_connection_info)>(
      clgap::from_mhd("MHD_get_connection_info"));
  return get(connection, info_type);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
MHD_Daemon* MHD_start_daemon(unsigned flags, std::uint16_t port, MHD_AcceptPolicyCallback accept,
                             void* accept_data, MHD_AccessHandlerCallback handle, void* handle_data,
                             ...) {
  const auto start = clgap::bind_MHD_start_daemon_va();
  std::va_list options;
  va_start(options, handle_data);
  MHD_Daemon* daemon = start(flags, port, accept, accept_data, handle, handle_data, options);
  va_end(options);
  return daemon;
}
