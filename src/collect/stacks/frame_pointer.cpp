#include "collect/stacks/frame_pointer.hpp"

#include <array>
#include <string>
#include <string_view>

#include "collect/stacks/process_memory.hpp"

namespace clgap {
namespace {

using namespace std::string_view_literals;

/// The start of the function's body, from its "mov %rsp,%rbp" on.
std::string prologue_before(pid_t process, std::uint64_t address) {
  constexpr std::uint64_t code_page = 4096;
  constexpr std::size_t longest_function = 4 * code_page;
  constexpr std::size_t longest_prologue = 96;
  std::string code;
  for (std::uint64_t end = address; code.size() < longest_function;) {
    std::string page(((end - 1) % code_page) + 1, '\0');
    end -= page.size();
    if (!read_memory(process, end, page)) break;
    code.insert(0, page);
    if (const std::size_t at = code.rfind("\x48\x89\xe5"sv); at != std::string::npos)
      return code.substr(at, longest_prologue);
  }
  return "";
}

/// What its "sub $N,%rsp" takes, if it has one.
std::uint64_t local_bytes(std::string_view prologue) {
  const std::size_t small = prologue.find("\x48\x83\xec"sv);
  const std::size_t large = prologue.find("\x48\x81\xec"sv);
  if (large < small) return value_at<std::uint32_t>(prologue, large + 3);
  if (small != std::string_view::npos) return value_at<std::uint8_t>(prologue, small + 3);
  return prologue.find("\x48\x83\xc4\x80"sv) == std::string_view::npos ? 0 : 128;  // add $-128
}

bool follows_a_call(pid_t process, std::uint64_t address) {
  std::array<char, 7> before{};
  if (!read_memory(process, address - before.size(), before)) return false;
  const auto back = [&](std::size_t bytes) {
    return static_cast<unsigned char>(before.at(before.size() - bytes));
  };
  const auto is_indirect = [&](std::size_t bytes) {
    return back(bytes) == 0xFF && (back(bytes - 1) & 0x38U) == 0x10;
  };
  return back(5) == 0xE8 || is_indirect(2) || is_indirect(3) || is_indirect(4) || is_indirect(6) ||
         is_indirect(7);
}

}  // namespace

std::optional<std::uint64_t> find_frame_pointer(pid_t process, std::uint64_t address,
                                                std::uint64_t stack_pointer) {
  const std::string prologue = prologue_before(process, address);
  if (prologue.empty()) return std::nullopt;
  // Its locals may hold the return addresses of earlier calls, so they are skipped. Above them lie
  // up to five saved registers, the caller's frame pointer, and the return address.
  const std::uint64_t saved_at = stack_pointer + local_bytes(prologue);
  for (std::uint64_t at = saved_at; at < saved_at + 56; at += 8) {
    if (at % 16 == 0 && return_address_at(process, at + 8)) return at;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> return_address_at(pid_t process, std::uint64_t place) {
  constexpr std::uint64_t stack_size = 8U << 20U;
  const std::optional<std::uint64_t> address = read_value(process, place);
  // Code does not lie on the stack.
  return address && *address - place > stack_size && follows_a_call(process, *address)
             ? address
             : std::nullopt;
}

}  // namespace clgap
