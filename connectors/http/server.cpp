#include "connectors/http/server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <system_error>
#include <thread>

#include "codec/config.hpp"
#include "connectors/file/input_file.hpp"
#include "connectors/http/connection.hpp"
#include "runtime/log.hpp"

namespace weir::http {
namespace {

using asio::ip::tcp;

constexpr std::size_t pem_bytes = std::size_t{1024} * 1024;
constexpr std::chrono::milliseconds accept_pause{100};

std::optional<asio::ssl::context> tls_of(const HttpConfig& config) {
  if (!config.tls_certificate || !config.tls_key) {
    return std::nullopt;
  }
  asio::ssl::context context{asio::ssl::context::tls_server};
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_password_callback([](std::size_t, auto) { return std::string{}; });
  boost::system::error_code error;
  const std::string chain = InputFile{*config.tls_certificate}.read_all(pem_bytes);
  if (context.use_certificate_chain(asio::buffer(chain), error)) {
    throw InputError(fmt::format("http.tls_certificate: {} holds no usable certificate in PEM",
                                 *config.tls_certificate));
  }
  const std::string key = InputFile{*config.tls_key}.read_all(pem_bytes);
  if (context.use_private_key(asio::buffer(key), asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(context.native_handle()) != 1) {
    throw InputError(fmt::format(
        "http.tls_key: {} does not hold the certificate's key, in PEM and with no passphrase",
        *config.tls_key));
  }
  return context;
}

}  // namespace

class Server::Listener {
 public:
  Listener(const Address& address, const HttpConfig& config) : tls_(tls_of(config)) {
    try {
      const tcp::endpoint endpoint =
          *tcp::resolver{context_}
               .resolve(address.host, std::to_string(address.port), tcp::resolver::passive)
               .begin();
      acceptor_ = tcp::acceptor{context_, endpoint};
      port_ = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& failure) {
      throw std::system_error(failure.code(), "http.listen: cannot listen on " + to_text(address));
    }
  }

  [[nodiscard]] std::uint16_t port() const { return port_; }

  void start(Handler& handler) {
    handler_ = &handler;
    accept();
    thread_ = std::thread{[this] { work(); }};
  }

  /// After what has been sent so far.
  void stop() {
    if (thread_.joinable()) {
      asio::post(context_, [this] { context_.stop(); });
      thread_.join();
    }
  }

 private:
  /// A request that fails loses its connection at the deadline, and nothing else is lost.
  void work() {
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (const std::exception& error) {
        log(Severity::error, fmt::format("an HTTP request failed: {}", error.what()));
      }
    }
  }

  void accept() {
    acceptor_.async_accept([this](const boost::system::error_code& error, tcp::socket socket) {
      if (error) {  // Such as a lack of descriptors.
        pause_.expires_after(accept_pause);
        pause_.async_wait([this](const boost::system::error_code&) { accept(); });
        return;
      }
      accept();
      make_room();
      connections_
          .emplace_back(
              std::make_shared<Connection>(std::move(socket), tls_ ? &*tls_ : nullptr, *handler_))
          ->start();
    });
  }

  /// Nothing may keep a probe out. Clients that stall give way first, and the oldest of them.
  void make_room() {
    connections_.remove_if([](const auto& connection) { return connection->closed(); });
    if (connections_.size() < most_connections) {
      return;
    }
    const auto oldest = std::ranges::find_if(connections_, &Connection::waits_for_client);
    (oldest != connections_.end() ? *oldest : connections_.front())->close();
  }

  std::optional<asio::ssl::context> tls_;
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  asio::steady_timer pause_{context_};
  std::uint16_t port_ = 0;
  Handler* handler_ = nullptr;
  std::list<std::shared_ptr<Connection>> connections_;
  std::thread thread_;
};

Server::Server(const Address& address, const HttpConfig& config)
    : listener_(std::make_unique<Listener>(address, config)) {}

Server::~Server() {
  stop();
}

std::uint16_t Server::port() const {
  return listener_->port();
}

void Server::start(Handler& handler) {
  listener_->start(handler);
}

void Server::stop() {
  listener_->stop();
}

void check_tls(const HttpConfig& config) {
  tls_of(config);
}

}  // namespace weir::http
