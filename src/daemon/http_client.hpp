#pragma once

#include <optional>
#include <string>

#include "daemon/address.hpp"

namespace clgap {

/// The body that a daemon has at `path`. Throws an InputError for any other answer.
std::string ask_daemon(const Address& address, const std::string& path,
                       const std::optional<std::string>& token);

}  // namespace clgap
