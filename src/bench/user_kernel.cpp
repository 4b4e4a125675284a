#include "bench/user_kernel.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

constexpr std::uint64_t most_source_bytes = 16U << 20U;

struct Parameter {
  std::string name;
  std::string type;
  cl_kernel_arg_address_qualifier space = 0;
};

/// Empty where the driver keeps no such information.
std::vector<Parameter> parameters_of(const cl::Kernel& kernel) {
  std::vector<Parameter> parameters;
  try {
    for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
      parameters.push_back({kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i),
                            kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i),
                            kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i)});
    }
  } catch (const cl::Error&) {
    parameters.clear();
  }
  return parameters;
}

/// How the argument should have been written, or nothing if it suits the parameter.
std::optional<std::string> better_spelling(const Parameter& parameter, const Argument& argument) {
  if (parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    if (std::holds_alternative<LocalArgument>(argument)) return std::nullopt;
    return R"(its size, like { "local": "4 KiB" })";
  }
  if (parameter.type.starts_with("image") || parameter.type == "sampler_t") {
    return "a kernel that takes buffers: a cycle has no images or samplers";
  }
  if (parameter.space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    if (std::holds_alternative<BufferArgument>(argument)) return std::nullopt;
    return "the name of a buffer";
  }
  const auto* scalar = std::get_if<Scalar>(&argument);
  // A typedef hides the real type.
  const bool known = scalar_size(parameter.type) > 0;
  if (scalar != nullptr && (!known || scalar->type == parameter.type)) return std::nullopt;
  return fmt::format(R"(a value, like {{ "{}": 1 }})", known ? parameter.type : "float");
}

double product(const std::vector<std::uint64_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, [](double all, std::uint64_t size) {
    return all * static_cast<double>(size);
  });
}

[[noreturn]] void refuse(const Step& step, const std::string& problem) {
  throw InputError(fmt::format("{}: {}", step.where, problem));
}

void check_arguments(const Step& step, const cl::Kernel& kernel) {
  const KernelSpec& spec = step.kernel;
  const std::vector<Parameter> parameters = parameters_of(kernel);
  const std::size_t wanted = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (wanted != spec.arguments.size()) {
    std::vector<std::string> declared;
    declared.reserve(parameters.size());
    for (const Parameter& parameter : parameters) {
      declared.push_back(printable(parameter.type + " " + parameter.name));
    }
    refuse(step, fmt::format(R"(the kernel {} takes {}{}, but "args" has {}. Give one for each.)",
                             in_quotes(spec.name), counted(wanted, "argument"),
                             declared.empty() ? "" : " (" + listed(declared) + ")",
                             spec.arguments.size()));
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (const auto better = better_spelling(parameters[i], spec.arguments[i])) {
      refuse(step, fmt::format("args[{}] does not suit the argument `{} {}` of {}. Give {}.", i,
                               printable(parameters[i].type), printable(parameters[i].name),
                               in_quotes(spec.name), *better));
    }
    const auto* scalar = std::get_if<Scalar>(&spec.arguments[i]);
    if (scalar != nullptr && scalar->type != parameters[i].type) {
      spdlog::warn("{}: args[{}] cannot be checked. Make sure that `{}` is a {}.", step.where, i,
                   printable(parameters[i].type), scalar->type);
    }
  }
}

/// A kernel may check its bounds, so this cannot be an error. One that does not can crash a CPU
/// driver, and then this is the only hint that the user gets.
void warn_of_small_buffers(const Step& step, const cl::Kernel& kernel, const CycleConfig& config) {
  const std::vector<Parameter> parameters = parameters_of(kernel);
  std::uint64_t most_elements = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto* argument = std::get_if<BufferArgument>(&step.kernel.arguments[i]);
    if (argument == nullptr) continue;
    const std::string& type = parameters[i].type;
    const std::size_t element =
        std::max<std::size_t>(1, scalar_size(type.substr(0, type.find('*'))));
    most_elements = std::max(most_elements, config.buffers[argument->buffer].size / element);
  }
  if (most_elements > 0 && product(step.kernel.global) > static_cast<double>(most_elements)) {
    spdlog::warn(
        "{}: there are more work-items than the {} of the largest buffer. Unless the "
        "kernel checks its bounds, this can crash the driver.",
        step.where, counted(most_elements, "element"));
  }
}

}  // namespace

const cl::Program& UserKernels::program_for(const Step& step) {
  const KernelSpec& spec = step.kernel;
  cl::Program& program = programs_[{spec.file, spec.options}];
  if (program() != nullptr) return program;
  if (!spec.built_in.empty())
    return program = session_->build(std::string(spec.built_in), "", step.where);
  std::string source = read_file(spec.file, most_source_bytes);
  if (source.starts_with("\xEF\xBB\xBF")) source.erase(0, 3);
  std::string options = spec.options + " -cl-kernel-arg-info";
  if (source.find("#include") != std::string::npos) {
    const std::string folder = std::filesystem::absolute(spec.file).parent_path();
    options += " -I " + (folder.find(' ') == std::string::npos ? folder : '"' + folder + '"');
  }
  // So that the build log names the user's file.
  std::string label = printable(spec.file.filename().string());
  std::erase_if(label, [](char letter) { return letter == '"' || letter == '\\'; });
  program = session_->build(fmt::format("#line 1 \"{}\"\n{}", label, source), options,
                            step.where + ": " + in_quotes(spec.file.string()));
  return program;
}

void UserKernels::check(const Step& step) {
  const KernelSpec& spec = step.kernel;
  const cl::Program& program = program_for(step);
  const std::string all_names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::vector<std::string> known = split(all_names, ';');
  std::erase(known, "");
  if (std::ranges::count(known, spec.name) == 0) {
    refuse(step,
           fmt::format(
               "{} has no kernel {}. {}", in_quotes(spec.file.string()), in_quotes(spec.name),
               suggestion(spec.name, std::vector<std::string_view>(known.begin(), known.end()))));
  }
  const cl::Kernel kernel(program, spec.name.c_str());
  check_arguments(step, kernel);
  warn_of_small_buffers(step, kernel, *config_);

  const cl::Device& device = session_->device();
  const std::size_t largest_group = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  // NVIDIA runs larger groups than it states for a kernel, so only the device's limit is final.
  if (product(spec.local) > static_cast<double>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())) {
    refuse(step, fmt::format(R"("local" is too large. Give at most {} in all.)",
                             counted(largest_group, "work-item")));
  }
  std::uint64_t local_bytes = 0;
  for (const Argument& argument : spec.arguments) {
    if (const auto* local = std::get_if<LocalArgument>(&argument)) local_bytes += local->bytes;
  }
  if (const auto most = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(); local_bytes > most) {
    refuse(step, fmt::format("it asks for {} of local memory, but the device has {}. Ask for less.",
                             format_bytes(local_bytes), format_bytes(most)));
  }
}

cl::Kernel UserKernels::make(const Step& step, std::span<const cl::Buffer> buffers) {
  cl::Kernel kernel(program_for(step), step.kernel.name.c_str());
  cl_uint index = 0;
  try {
    for (const Argument& argument : step.kernel.arguments) {
      if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
        kernel.setArg(index, buffers[buffer->buffer]);
      } else if (const auto* scalar = std::get_if<Scalar>(&argument)) {
        kernel.setArg(index, scalar->bytes.size(), scalar->bytes.data());
      } else {
        kernel.setArg(index, cl::Local(std::get<LocalArgument>(argument).bytes));
      }
      ++index;
    }
  } catch (const cl::Error& error) {
    refuse(step, fmt::format("args[{}] does not suit the kernel's argument: {}. Check its type.",
                             index, describe(error)));
  }
  return kernel;
}

}  // namespace clgap
