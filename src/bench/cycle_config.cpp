#include "bench/cycle_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "embedded/default_cycle.hpp"

namespace clgap {
namespace {

/// The keys that a step of each kind takes, beside its own and those of every step.
std::vector<std::string_view> keys_of(StepKind kind) {
  switch (kind) {
    case StepKind::write:
    case StepKind::read: return {"size"};
    case StepKind::copy: return {"to", "size"};
    case StepKind::fill: return {"value", "size"};
    case StepKind::map: return {"access", "size"};
    case StepKind::spin: return {"buffer"};
    case StepKind::source: return {"kernel", "global", "local", "args", "options"};
    case StepKind::host: return {"flush"};
    case StepKind::marker: break;
  }
  return {};
}

BufferSpec read_buffer(const std::string& name, const ConfigValue& value) {
  value.allow_keys({"size", "file", "pattern", "vary", "scratch"});
  BufferSpec buffer{.name = name, .where = value.where()};
  const std::optional<ConfigValue> pattern = value.find("pattern");
  if (const std::optional<ConfigValue> file = value.find("file")) {
    if (pattern) value.refuse(R"(give "file" or "pattern", not both.)");
    const std::filesystem::path path = file->existing_file();
    const std::uint64_t held = std::filesystem::file_size(path);
    buffer.size = value.find("size") ? value.at("size").bytes() : held;
    if (held < buffer.size || held == 0) {
      file->refuse(fmt::format("{} holds {}, too few to fill the buffer.", in_quotes(path.string()),
                               counted(held, "byte")));
    }
    buffer.content = path;
    buffer.vary = false;
  } else {
    buffer.size = value.at("size").bytes();
    if (pattern && pattern->is_text()) buffer.content = pattern->choice<Pattern>();
    if (pattern && !pattern->is_text()) buffer.content = read_scalar(*pattern);
  }
  if (const auto vary = value.find("vary")) buffer.vary = vary->flag();
  if (const auto scratch = value.find("scratch")) buffer.scratch = scratch->flag();
  return buffer;
}

std::vector<std::uint64_t> read_range(const ConfigValue& value) {
  std::vector<std::uint64_t> sizes;
  for (const ConfigValue& size : value.is_list() ? value.items() : std::vector{value}) {
    sizes.push_back(size.count(1, UINT32_MAX));
  }
  if (sizes.empty() || sizes.size() > 3) value.refuse("give 1 to 3 dimensions.");
  return sizes;
}

Nanos read_step_time(const ConfigValue& value) {
  const Nanos duration = value.duration();
  if (duration > CycleConfig::longest_step) {
    value.refuse(fmt::format("{} is over the limit of {} for one step. Use \"repeat\".",
                             format_duration(duration.count()),
                             format_duration(CycleConfig::longest_step.count())));
  }
  return duration;
}

StepWait read_wait(const ConfigValue& value, StepKind kind) {
  if (!value.is_text()) return value.flag() ? StepWait::always : StepWait::when_blocking;
  const auto wait = value.choice<StepWait>();
  if (wait == StepWait::in_call && kind != StepKind::write && kind != StepKind::read) {
    value.refuse("only a write or a read can wait in its call.");
  }
  return wait;
}

StepKind kind_of(const ConfigValue& value) {
  std::vector<StepKind> kinds;
  std::vector<std::string_view> every_key{"name", "repeat", "wait", "steps"};
  std::vector<std::string> kind_keys;
  for (const StepKind kind : all_of<StepKind>()) {
    if (value.find(name_of(kind))) kinds.push_back(kind);
    kind_keys.push_back(in_quotes(name_of(kind)));
    every_key.push_back(name_of(kind));
    for (const std::string_view key : keys_of(kind)) {
      if (std::ranges::count(every_key, key) == 0) every_key.push_back(key);
    }
  }
  if (kinds.size() > 1) {
    value.refuse(fmt::format(R"(a step does one thing, but this has "{}" and "{}". Split it.)",
                             name_of(kinds[0]), name_of(kinds[1])));
  }
  if (kinds.empty()) {
    value.allow_keys(every_key);
    value.refuse(fmt::format("a step needs one of {}.", listed(kind_keys, "or")));
  }
  std::vector<std::string_view> keys = keys_of(kinds[0]);
  keys.insert(keys.end(), {name_of(kinds[0]), "name", "repeat", "wait"});
  value.allow_keys(keys);
  return kinds[0];
}

class CycleReader {
 public:
  CycleConfig read(const ConfigValue& root, std::string default_name) {
    if (root.find("implementations")) root.refuse("this is a sweep. Run it with `clgap sweep`.");
    root.allow_keys({"name", "iterations", "buffers", "steps", "options", "events"});
    config_.name = root.find("name") ? root.at("name").name() : std::move(default_name);
    config_.iterations = root.at("iterations").count(1, most_iterations);
    if (const auto events = root.find("events")) config_.events = events->choice<OwnEvents>();
    read_body(root);
    return std::move(config_);
  }

  CycleConfig extend(CycleConfig cycle, const ConfigValue& part) {
    config_ = std::move(cycle);
    for (std::size_t i = 0; i < config_.buffers.size(); ++i)
      buffer_indices_[config_.buffers[i].name] = i;
    const std::size_t first_step = config_.steps.size();
    if (part.find("steps")) {
      part.allow_keys({"name", "buffers", "steps", "options"});
      read_body(part);
    } else {
      read_items({part});
    }
    for (BufferSpec& buffer : config_.buffers) {
      const auto buffers = part.find("buffers");
      const auto given = buffers ? buffers->find(buffer.name) : std::nullopt;
      if (given && !given->find("pattern") && !given->find("file")) buffer.content = Lent{};
    }
    for (const Step& step : std::span(config_.steps).subspan(first_step)) {
      if (step.loads() || step.stores())
        throw InputError(step.where +
                         R"(: "input" is loaded and "output" stored for you. Remove this step.)");
    }
    return std::move(config_);
  }

 private:
  void read_body(const ConfigValue& root) {
    if (const auto options = root.find("options")) options_ = options->text();
    if (const auto buffers = root.find("buffers")) {
      for (const std::string& name : buffers->keys()) {
        if (!buffer_indices_.emplace(name, config_.buffers.size()).second)
          buffers->at(name).refuse(
              "this buffer is there already. Remove it, or choose another name.");
        config_.buffers.push_back(read_buffer(name, buffers->at(name)));
      }
    }
    read_items(steps_in(root.at("steps")));
  }

  static std::vector<ConfigValue> steps_in(const ConfigValue& list) {
    std::vector<ConfigValue> items = list.items();
    if (items.empty()) list.refuse("give at least one step.");
    return items;
  }

  // NOLINTNEXTLINE(misc-no-recursion): groups nest no deeper than the file, which is limited.
  void read_items(const std::vector<ConfigValue>& items) {
    std::vector<std::size_t>& order = config_.order;
    for (const ConfigValue& item : items) {
      const std::size_t first = order.size();
      if (const auto group = item.find("steps")) {
        item.allow_keys({"steps", "repeat", "name"});
        read_items(steps_in(*group));
      } else {
        order.push_back(config_.steps.size());
        config_.steps.push_back(read_step(item));
      }
      const auto repeat = item.find("repeat");
      const std::size_t length = order.size() - first;
      const std::size_t total =
          first + (length * (repeat ? repeat->count(1, CycleConfig::most_steps) : 1));
      if (total > CycleConfig::most_steps) {
        item.refuse(fmt::format("with its repeats, an iteration has more than the limit of {}.",
                                counted(CycleConfig::most_steps, "step")));
      }
      while (order.size() < total) order.push_back(std::size_t{order[order.size() - length]});
    }
  }

  [[nodiscard]] std::size_t buffer_named(const ConfigValue& value) const {
    const auto found = buffer_indices_.find(value.text());
    if (found != buffer_indices_.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(config_.buffers.size());
    for (const BufferSpec& buffer : config_.buffers) known.emplace_back(buffer.name);
    value.refuse(fmt::format(R"(there is no buffer {} under "buffers". {})",
                             in_quotes(value.text()), suggestion(value.text(), known)));
  }

  Step read_step(const ConfigValue& value) {
    Step step{.kind = kind_of(value), .where = value.where()};
    step.name = name_of(step.kind);
    const ConfigValue subject = value.at(name_of(step.kind));
    switch (step.kind) {
      case StepKind::spin:
        step.duration = read_step_time(subject);
        if (const auto buffer = value.find("buffer")) {
          step.buffers = {buffer_named(*buffer)};
          if (config_.buffers[step.buffers[0]].size < 4) {
            buffer->refuse("the built-in kernel needs a buffer of at least 4 bytes.");
          }
        }
        break;
      case StepKind::host: step.duration = read_step_time(subject); break;
      case StepKind::source: read_kernel(value, step); break;
      case StepKind::marker:
        if (!subject.flag()) subject.refuse("write true, or remove the step.");
        break;
      default: read_transfer(value, subject, step);
    }
    if (const auto name = value.find("name")) step.name = name->name();
    if (const auto wait = value.find("wait")) step.wait = read_wait(*wait, step.kind);
    if (const auto flush = value.find("flush")) step.flushes = flush->flag();
    return step;
  }

  void read_transfer(const ConfigValue& value, const ConfigValue& subject, Step& step) const {
    step.buffers.push_back(buffer_named(subject));
    step.name += " " + subject.text();
    if (step.kind == StepKind::copy) {
      step.buffers.push_back(buffer_named(value.at("to")));
      if (step.buffers[0] == step.buffers[1]) value.refuse("a copy needs two different buffers.");
    }
    const auto size = value.find("size");
    step.bytes = size ? size->bytes() : config_.buffers[step.buffers[0]].size;
    for (const std::size_t index : step.buffers) {
      const BufferSpec& buffer = config_.buffers[index];
      if (step.bytes <= buffer.size) continue;
      value.refuse(fmt::format(R"(it moves {}, but the buffer {} holds {}. Give a smaller "size".)",
                               counted(step.bytes, "byte"), in_quotes(buffer.name),
                               format_count(buffer.size)));
    }
    if (const auto access = value.find("access")) {
      step.maps_for_writing = access->choice(names("read", "write")) == 1;
    }
    if (step.kind == StepKind::fill) {
      const auto fill = value.find("value");
      step.value = fill ? read_scalar(*fill) : Scalar{"uchar", {std::byte{}}};
      if (step.bytes % step.value.bytes.size() != 0) {
        value.refuse(fmt::format("{} cannot be filled with whole values of the type {}.",
                                 counted(step.bytes, "byte"), step.value.type));
      }
    }
  }

  void read_kernel(const ConfigValue& value, Step& step) const {
    KernelSpec& kernel = step.kernel;
    kernel.file = value.at("source").existing_file();
    step.name = kernel.name = value.at("kernel").name();
    kernel.options = value.find("options") ? value.at("options").text() : options_;
    kernel.global = read_range(value.at("global"));
    if (const auto local = value.find("local")) {
      kernel.local = read_range(*local);
      const auto divides = [](std::uint64_t all, std::uint64_t part) { return all % part == 0; };
      if (!std::ranges::equal(kernel.global, kernel.local, divides)) {
        local->refuse(R"(it must have as many dimensions as "global", and divide each of them.)");
      }
    }
    const auto arguments = value.find("args");
    if (!arguments) return;
    for (const ConfigValue& argument : arguments->items()) {
      if (argument.is_text()) {
        step.buffers.push_back(buffer_named(argument));
        kernel.arguments.emplace_back(BufferArgument{step.buffers.back()});
      } else if (argument.is_object() && argument.find("local")) {
        argument.allow_keys({"local"});
        kernel.arguments.emplace_back(LocalArgument{argument.at("local").bytes()});
      } else {
        kernel.arguments.emplace_back(read_scalar(argument));
      }
    }
  }

  CycleConfig config_;
  std::string options_;
  std::map<std::string, std::size_t> buffer_indices_;
};

}  // namespace

std::uint64_t CycleConfig::commands_per_iteration() const {
  std::uint64_t count = 0;
  for (const std::size_t index : order) {
    if (steps[index].kind != StepKind::host) ++count;
    if (steps[index].kind == StepKind::map) ++count;  // its unmap
  }
  return count;
}

bool CycleConfig::has_host_transfers() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.kind == StepKind::write || step.kind == StepKind::read;
  });
}

CycleConfig read_device_steps(const ConfigValue& part, CycleConfig cycle) {
  return CycleReader().extend(std::move(cycle), part);
}

CycleConfig read_cycle_config(const ConfigValue& root, std::string default_name) {
  return CycleReader().read(root, std::move(default_name));
}

CycleConfig load_cycle_config(const std::filesystem::path& file) {
  return read_cycle_config(ConfigValue::load(file), file.stem());
}

CycleConfig default_cycle_config() {
  return read_cycle_config(
      ConfigValue::parse(std::string(embedded::default_cycle), "configs/batch-job.json"), "");
}

}  // namespace clgap
