#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace clgap {

/// The frame pointer of an x86-64 function that keeps one, from where it is and its stack pointer.
/// The kernel tells only those two of a thread that waits. Nothing if its frame has no fixed size.
std::optional<std::uint64_t> find_frame_pointer(pid_t process, std::uint64_t address,
                                                std::uint64_t stack_pointer);

/// What lies at that place of a stack, if it is an address right after a call.
std::optional<std::uint64_t> return_address_at(pid_t process, std::uint64_t place);

}  // namespace clgap
