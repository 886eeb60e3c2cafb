// One client's connection. Whatever it waits for has a deadline, and whatever it holds a limit.
#pragma once

#include <utility>  // Asio 1.74 leaves it out.

#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "connectors/http/server.hpp"

namespace weir::http {

namespace asio = boost::asio;

/// Used on the server's thread alone.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// `tls` may be null.
  Connection(asio::ip::tcp::socket socket, asio::ssl::context* tls, Handler& handler);

  void start();
  void close();

  [[nodiscard]] bool closed() const { return phase_ == Phase::closed; }
  [[nodiscard]] bool waits_for_client() const {
    return phase_ != Phase::handling && phase_ != Phase::streaming;
  }

 private:
  class Exchange;
  using Error = boost::system::error_code;
  using Parser = boost::beast::http::request_parser<boost::beast::http::string_body>;

  enum class Phase : std::uint8_t {
    greeting,
    idle,
    reading,
    handling,
    writing,
    streaming,
    lingering,  // Closing a socket that has unread bytes would destroy the response.
    closed
  };

  void enter(Phase phase, std::chrono::seconds limit);
  void on_deadline();
  template <typename Use>
  void with_stream(Use use);

  void shake_hands();
  void await_request();
  void read();
  void on_read(const Error& error, std::size_t bytes);
  void parse();
  /// Returns whether to go on to the body.
  bool take_head();
  void dispatch();

  void respond(const Response& response);
  void refuse(const Response& response);
  void stream(std::string text);
  void write(std::string bytes);
  void flush();
  void on_written(const Error& error, std::size_t bytes);

  asio::ip::tcp::socket socket_;
  asio::ssl::context* tls_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> secured_;
  Handler& handler_;
  asio::steady_timer timer_;
  Phase phase_ = Phase::greeting;

  std::array<char, head_bytes> arriving_{};
  std::string input_;  // Not yet parsed.
  bool reading_ = false;
  std::optional<Parser> parser_;
  std::size_t parsed_ = 0;  // Bytes of this request.
  Request request_;
  bool head_only_ = false;
  bool keep_alive_ = false;
  std::shared_ptr<Exchange> exchange_;

  std::deque<std::string> output_;
  std::size_t written_ = 0;  // Of the first.
};

}  // namespace weir::http
