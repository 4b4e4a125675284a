#include "daemon/http_client.hpp"

#include <fmt/format.h>

#include <array>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace clgap {

std::string ask_daemon(const Address& address, const std::string& path,
                       const std::optional<std::string>& token) {
  const auto refuse = [&](const std::string& cause, std::string_view advice) {
    throw InputError(
        fmt::format("cannot ask the daemon at {}: {}. {}", address.text(), cause, advice));
  };
  constexpr std::string_view start_it = "Start `clgap daemon`, or give its --state or --address.";
  const Descriptor connection(socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = 5};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection.get(), SOL_SOCKET, option, &patience, sizeof patience);
  // Version 1.0 has no chunks, and ends the body by closing.
  const std::string request = fmt::format("GET {} HTTP/1.0\r\n{}\r\n", path,
                                          token ? "Authorization: Bearer " + *token + "\r\n" : "");
  if (connect(connection.get(), address.get(), address.length) != 0 ||
      send(connection.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0)
    refuse(errno_text(), start_it);

  constexpr std::size_t most_bytes = 64U << 20U;
  std::string answer;
  std::array<char, 65536> piece{};
  for (ssize_t length = 1; length != 0 && answer.size() < most_bytes;) {
    length = recv(connection.get(), piece.data(), piece.size(), 0);
    if (length < 0 && errno != EINTR)
      refuse(errno == EAGAIN ? "it does not answer" : errno_text(), start_it);
    answer.append(piece.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  }
  const std::string status =
      answer.starts_with("HTTP/1.") && answer.size() > 12 ? answer.substr(9, 3) : "";
  const std::size_t body = answer.find("\r\n\r\n");
  if (status == "401")
    refuse(token ? "it does not take this token" : "it needs its token",
           "Put that in CLGAP_TOKEN.");
  if (status != "200" || body == std::string::npos)
    refuse("it answers " + in_quotes(answer.substr(0, answer.find('\r'))), start_it);
  return answer.substr(body + 4);
}

}  // namespace clgap
