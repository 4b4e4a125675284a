#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "device/catalog.hpp"

namespace clgap::cli {
namespace {

int list_devices(const Arguments& arguments) {
  const Outputs outputs(arguments, "devices");
  const Catalog catalog;
  outputs.emit({.detail = DevicesResult{catalog.platforms(), catalog.default_index()}});
  return status_of(catalog.default_index() ? ExitStatus::done : ExitStatus::driver);
}

}  // namespace

Command devices_command() {
  return {"devices", "List platforms and devices", with_output_options("devices", {}),
          list_devices};
}

}  // namespace clgap::cli
