#pragma once

#include <cstdint>

#include "base/enums.hpp"

namespace clgap {

enum class MemoryKind : std::uint8_t { pageable, pinned };
constexpr auto enum_names(MemoryKind /*tag*/) { return names("pageable", "pinned"); }

}  // namespace clgap
