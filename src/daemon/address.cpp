#include "daemon/address.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clgap {

bool Address::is_loopback() const {
  return text().starts_with("127.") || text().starts_with("[::1]");
}

std::string Address::text() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(get(), length, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                       : fmt::format("{}:{}", host.data(), port.data());
}

Address parse_address(std::string_view text) {
  const auto refuse = [whole = text](std::string_view why) {
    throw InputError(fmt::format("{} is not an address: {}. Write it like {}.", in_quotes(whole),
                                 why, usual_address));
  };
  const auto is_number = [](std::string_view it) {
    return !it.empty() && it.find_first_not_of("0123456789") == std::string_view::npos;
  };
  text = trimmed(text);
  if (text.starts_with("http://")) text.remove_prefix(7);
  if (text.ends_with('/')) text.remove_suffix(1);
  if (text.empty() || is_number(text)) refuse("it has no host");

  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string host(text.substr(0, colon));
  const std::string port(colon == std::string_view::npos ? "9744" : text.substr(colon + 1));
  if (!is_number(port) || port.size() > 5 || std::stoi(port) > UINT16_MAX)
    refuse("its port is not a number from 0 to 65535");
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) host = "0.0.0.0";
  if (host == "localhost") host = "127.0.0.1";

  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found))
    refuse(gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  Address address{.length = found->ai_addrlen};
  std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
  return address;
}

}  // namespace clgap
