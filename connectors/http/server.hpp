// Serves HTTP/1.1, with or without TLS, on one thread of its own. Nothing here names Boost.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "codec/http_settings.hpp"
#include "connectors/http/message.hpp"

namespace weir::http {

inline constexpr std::size_t most_connections = 512;
inline constexpr std::size_t head_bytes = std::size_t{16} * 1024;
/// For a handshake, a head and a body, each.
inline constexpr std::chrono::seconds request_time{5};
inline constexpr std::chrono::seconds answer_time{20};

/// It is called on the server's thread, and must not block.
class Handler {
 public:
  Handler() = default;
  virtual ~Handler() = default;
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;

  /// Sees the request before its body is read, and may refuse it.
  virtual std::optional<Response> screen(const Request& head) = 0;
  virtual void handle(const Request& request, std::shared_ptr<Responder> responder) = 0;
  /// For every response, whoever made it. The request may be incomplete.
  virtual void note(const Request& request, Code code) = 0;
};

class Server {
 public:
  /// Listens at once. Throws InputError for a certificate or a key that cannot be used, and
  /// std::system_error for an address that cannot be had.
  Server(const Address& address, const HttpConfig& config);
  /// No responder may be used afterwards.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] std::uint16_t port() const;

  void start(Handler& handler);
  /// Returns once the handler is called no more.
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

/// Throws as the server would.
void check_tls(const HttpConfig& config);

}  // namespace weir::http
