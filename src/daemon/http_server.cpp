#include "daemon/http_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <microhttpd.h>

#include <utility>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

std::optional<std::string> value_of(MHD_Connection* connection, MHD_ValueKind kind,
                                    const char* name) {
  const char* value = MHD_lookup_connection_value(connection, kind, name);
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::optional<std::string> token_of(MHD_Connection* connection) {
  constexpr std::string_view bearer = "bearer ";
  const std::string header =
      value_of(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION).value_or("");
  if (lower_case(header).starts_with(bearer))
    return std::string(trimmed(header.substr(bearer.size())));
  char* password = nullptr;
  MHD_free(MHD_basic_auth_get_username_password(connection, &password));
  const std::unique_ptr<char, decltype(&MHD_free)> owner(password, MHD_free);
  return password == nullptr ? std::nullopt : std::optional<std::string>(password);
}

MHD_Result send(MHD_Connection* connection, HttpResponse answer) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(answer.body.size(), answer.body.data(),
                                      MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (!response) return MHD_NO;
  const auto add = [&](const char* name, const std::string& value) {
    MHD_add_response_header(response.get(), name, value.c_str());
  };
  add("Content-Type", std::string(answer.type));
  add("Connection", "close");
  add("Cache-Control", "no-store");
  add("X-Content-Type-Options", "nosniff");
  if (answer.status == MHD_HTTP_UNAUTHORIZED)
    add("WWW-Authenticate", R"(Basic realm="clgap: any user, and the token as the password")");
  if (answer.status == MHD_HTTP_METHOD_NOT_ALLOWED) add("Allow", "GET, HEAD");
  return MHD_queue_response(connection, answer.status, response.get());
}

}  // namespace

struct HttpServer::Callbacks {
  /// It answers as soon as the headers are there, so no body is ever read.
  static MHD_Result on_request(void* server, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* /*body*/,
                               std::size_t* /*body_bytes*/, void** /*state*/) {
    try {
      if (std::string_view(method) != "GET" && std::string_view(method) != "HEAD")
        return send(connection,
                    {.status = MHD_HTTP_METHOD_NOT_ALLOWED, .body = "This server is read-only.\n"});
      return send(connection,
                  static_cast<HttpServer*>(server)->handler_(
                      {path, value_of(connection, MHD_GET_ARGUMENT_KIND, "limit"),
                       value_of(connection, MHD_HEADER_KIND, "Host"), token_of(connection)}));
    } catch (const std::exception& error) {
      return send(connection, {.status = MHD_HTTP_INTERNAL_SERVER_ERROR,
                               .body = std::string(error.what()) + "\n"});
    }
  }

  static void on_connection(void* data, MHD_Connection* connection, void** /*state*/,
                            MHD_ConnectionNotificationCode code) {
    auto& server = *static_cast<HttpServer*>(data);
    const int socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const std::scoped_lock lock(server.mutex_);
    server.connections_.erase(socket);
    if (code == MHD_CONNECTION_NOTIFY_STARTED) server.connections_.emplace(socket, host_now());
  }
};

HttpServer::HttpServer(const Address& address, Handler handler)
    : address_(address), handler_(std::move(handler)) {
  const Descriptor listener(
      socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  if (!listener || setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(listener.get(), address.get(), address.length) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address_.storage),
                  &address_.length) != 0) {
    throw InputError(fmt::format("cannot listen on {}: {}. Choose another --listen.",
                                 address.text(), errno_text()));
  }
  // A thread for each connection, so that a large page does not hold up a scrape.
  MHD_Daemon* started = MHD_start_daemon(
      MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, nullptr,
      nullptr, Callbacks::on_request, this, MHD_OPTION_LISTEN_SOCKET,
      fcntl(listener.get(), F_DUPFD_CLOEXEC, 3), MHD_OPTION_CONNECTION_LIMIT, most_connections,
      MHD_OPTION_PER_IP_CONNECTION_LIMIT, most_connections / 2, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
      most_request_bytes, MHD_OPTION_CONNECTION_TIMEOUT,
      static_cast<unsigned>(longest_connection.count()), MHD_OPTION_NOTIFY_CONNECTION,
      Callbacks::on_connection, this, MHD_OPTION_END);
  if (started == nullptr) throw InputError("cannot start the HTTP server: " + errno_text() + ".");
  server_.reset(started, MHD_stop_daemon);
}

void HttpServer::end_slow_connections() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [socket, since] : connections_) {
    if (host_now() - since > longest_connection) shutdown(socket, SHUT_RDWR);
  }
}

}  // namespace clgap
