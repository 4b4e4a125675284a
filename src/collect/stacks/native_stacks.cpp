#include "collect/stacks/native_stacks.hpp"

#include <elfutils/libdwfl.h>
#include <elfutils/version.h>

#include <charconv>
#include <cstdlib>

#include "base/own_code.hpp"
#include "base/text.hpp"
#include "collect/dwfl_callbacks.hpp"
#include "collect/stack_naming.hpp"
#include "collect/stacks/frame_pointer.hpp"
#include "collect/stacks/process_memory.hpp"
#include "wire/entry_points.hpp"

namespace clgap {
namespace {

constexpr std::size_t most_native_frames = 256;

using Python = std::optional<std::pair<int, PythonStacks::Addresses>>;

int look_for_python(Dwfl_Module* module, void** /*data*/, const char* path, Dwarf_Addr /*start*/,
                    void* result) {
  const std::string_view name = base_name(path);
  if (!name.starts_with("python") && !name.starts_with("libpython")) return DWARF_CB_OK;
  PythonStacks::Addresses found;
  for (int i = dwfl_module_getsymtab(module);
       i-- > 0 && (found.runtime == 0 || found.code_type == 0);) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* text =
        dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (text == nullptr || symbol.st_shndx == SHN_UNDEF) continue;
    if (std::string_view(text) == "PyCode_Type") found.code_type = address;
    if (std::string_view(text) != "_PyRuntime") continue;
    found.runtime = address;
    found.runtime_bytes = symbol.st_size;
  }
  if (found.runtime == 0 || found.code_type == 0) return DWARF_CB_OK;
  int minor = 0;
  const std::string_view rest = name.substr(std::min(name.find("3."), name.size() - 2) + 2);
  std::from_chars(rest.data(), rest.data() + rest.size(), minor);
  *static_cast<Python*>(result) = {{minor, found}};
  return DWARF_CB_ABORT;
}

bool has_unwinding_data(Dwfl* session, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  Dwarf_CFI* table = dwfl_module_eh_cfi(dwfl_addrmodule(session, address), &bias);
  Dwarf_Frame* frame = nullptr;
  const bool found = dwarf_cfi_addrframe(table, address - bias, &frame) == 0;
  std::free(frame);
  return found;
}

/// The function that a hook of ours stands in for, whose number is in its name. Else empty.
std::string opencl_function_of(std::string_view symbol) {
  constexpr std::string_view before = "Function)";
  const std::size_t at = symbol.find(before);
  std::size_t number = wire::entry_points.size();
  if (at != std::string_view::npos)
    std::from_chars(symbol.data() + at + before.size(), symbol.data() + symbol.size(), number);
  return number < wire::entry_points.size() ? wire::entry_points.at(number).name : "";
}

}  // namespace

struct UnwindingCallbacks {
  static pid_t next_thread(Dwfl* /*session*/, void* /*owner*/, void** /*thread*/) { return 0; }
  static bool get_thread(Dwfl* /*session*/, pid_t /*id*/, void* owner, void** thread) {
    *thread = owner;
    return true;
  }
  static bool read(Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* word, void* owner) {
    const auto& it = *static_cast<NativeStacks*>(owner);
    const std::span<const char> stack = it.context_->stack;
    if (stack.empty())
      return read_memory(it.pid_, address, {reinterpret_cast<char*>(word), sizeof *word});
    const std::uint64_t offset =
        address - it.context_->registers[ThreadContext::stack_pointer].value_or(0);
    *word = value_at<Dwarf_Word>(stack, offset);
    return offset < stack.size() && stack.size() - offset >= sizeof *word;
  }
  static bool set_registers(Dwfl_Thread* thread, void* owner) {
    int number = 0;
    for (const std::optional<std::uint64_t>& value :
         static_cast<NativeStacks*>(owner)->context_->registers) {
      if (value && !dwfl_thread_state_registers(thread, number, 1, &*value)) return false;
      ++number;
    }
    return true;
  }
  static int add_frame(Dwfl_Frame* frame, void* owner) {
    auto& it = *static_cast<NativeStacks*>(owner);
    std::vector<std::uint64_t>& addresses = it.addresses_;
    it.last_stack_pointer_.reset();
#if _ELFUTILS_PREREQ(0, 188)
    if (Dwarf_Word value = 0; dwfl_frame_reg(frame, ThreadContext::frame_pointer, &value) != 0 &&
                              dwfl_frame_reg(frame, ThreadContext::stack_pointer, &value) == 0)
      it.last_stack_pointer_ = value;
#endif
    Dwarf_Addr address = 0;
    bool is_exact = false;
    if (!dwfl_frame_pc(frame, &address, &is_exact)) return DWARF_CB_ABORT;
    addresses.push_back(address + (is_exact ? 1 : 0));
    return addresses.size() < most_native_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
  }
};

NativeStacks::NativeStacks(pid_t pid)
    : pid_(pid), session_(dwfl_begin(&without_debug_files), dwfl_end) {
  stale_ = !session_ || dwfl_linux_proc_report(session_.get(), pid) != 0;
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

std::optional<std::pair<int, PythonStacks::Addresses>> NativeStacks::find_python() const {
  Python found;
  dwfl_getmodules(session_.get(), look_for_python, &found, 0);
  return found;
}

const FrameIds& NativeStacks::frames_before(std::uint64_t address, FrameTable& frames) {
  if (named_.size() > 4 * most_host_frames) named_.clear();
  const auto [known, added] = named_.try_emplace(address);
  if (!added) return known->second;
  Dwfl_Module* module = dwfl_addrmodule(session_.get(), address - 1);
  Dwarf_Addr bias = 0;
  if (module == nullptr || dwfl_module_getelf(module, &bias) == nullptr) {
    stale_ = true;
    return known->second;
  }
  std::string path =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  if (path.starts_with("[vdso")) path = "[vdso]";
  const unsigned char* bits = nullptr;
  GElf_Addr where = 0;
  const int length = std::max(dwfl_module_build_id(module, &bits, &where), 0);
  std::vector<SourceFrame> found =
      source_frames({{path, std::string(bits, bits + length)}, address - bias});
  if (is_clgaps_module(path)) found = {{opencl_function_of(found.back().function)}};
  for (SourceFrame& it : found) {
    // Its caller's line says more.
    if (it.is_inlined_helper) it = {std::move(it.function)};
    known->second.push_back(
        frames.number({std::move(it.function), std::move(it.file), it.line, path}));
  }
  return known->second;
}

void NativeStacks::unwind(const ThreadContext& context) {
  using It = UnwindingCallbacks;
  static constexpr Dwfl_Thread_Callbacks callbacks{It::next_thread, It::get_thread, It::read,
                                                   It::set_registers};
  if (!can_unwind_)
    can_unwind_ = dwfl_attach_state(session_.get(), nullptr, pid_, &callbacks, this);
  context_ = &context;
  addresses_.clear();
  if (*can_unwind_) dwfl_getthread_frames(session_.get(), pid_, It::add_frame, this);
}

FrameIds NativeStacks::stack_of(const ThreadContext& context, FrameTable& frames) {
  unwind(context);
  ThreadContext guessed = context;
  // libc has no unwinding data for the system call that starts a process, but keeps no frame there.
  const auto caller = addresses_.size() == 1 && last_stack_pointer_
                          ? return_address_at(pid_, *last_stack_pointer_)
                          : std::nullopt;
  if (caller && !has_unwinding_data(session_.get(), addresses_[0] - 1)) {
    guessed.registers[ThreadContext::program_counter] = *caller - 1;
    guessed.registers[ThreadContext::stack_pointer] = *last_stack_pointer_ + sizeof *caller;
    unwind(guessed);
  }
  // No frame so far has changed the frame pointer, so that of the last is the thread's.
  if (!addresses_.empty() && last_stack_pointer_) {
    auto& frame_pointer = guessed.registers[ThreadContext::frame_pointer];
    frame_pointer = find_frame_pointer(pid_, addresses_.back(), *last_stack_pointer_);
    if (frame_pointer) unwind(guessed);
  }
  const auto is_ours = [&](auto id) { return is_clgaps_module(frames[id].module); };
  FrameIds ids;
  for (const std::uint64_t address : addresses_) {
    const FrameIds& found = frames_before(address, frames);
    // To the user, clgap's own frames in a row are one: that of the call which the program made.
    if (!found.empty() && !ids.empty() && is_ours(found[0]) && is_ours(ids.back())) {
      if (!frames[found[0]].function.empty()) ids.back() = found[0];
      continue;
    }
    ids.insert(ids.end(), found.begin(), found.end());
  }
  return ids;
}

}  // namespace clgap
