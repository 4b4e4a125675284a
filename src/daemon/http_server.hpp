#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "daemon/address.hpp"

struct MHD_Daemon;

namespace clgap {

struct HttpRequest {
  std::string path;
  std::optional<std::string> limit;  // the one parameter that any route has
  std::optional<std::string> host;
  std::optional<std::string> token;  // as a bearer's, or as the password of any user
};

struct HttpResponse {
  unsigned status = 200;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body;
};

/// Answers GET and HEAD on threads of its own, one request to a connection.
class HttpServer {
 public:
  static constexpr unsigned most_connections = 128;
  /// Of the request's line and headers together.
  static constexpr std::size_t most_request_bytes = 16U << 10U;
  static constexpr std::chrono::seconds longest_connection{10};

  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Throws an InputError if it cannot listen there.
  HttpServer(const Address& address, Handler handler);

  /// With the port that the system chose, if that was left to it.
  [[nodiscard]] const Address& address() const { return address_; }
  /// Call about once a second. It ends connections that trickle, which no time-out for silence
  /// does.
  void end_slow_connections();

 private:
  struct Callbacks;

  Address address_;
  Handler handler_;
  std::mutex mutex_;
  std::map<int, HostTime> connections_;  // by descriptor
  std::shared_ptr<MHD_Daemon> server_;
};

}  // namespace clgap
