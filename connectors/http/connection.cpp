#include "connectors/http/connection.hpp"

#include <fmt/format.h>

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>
#include <tuple>

#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir::http {
namespace {

namespace wire = boost::beast::http;
using namespace std::chrono_literals;

constexpr std::chrono::seconds idle_time = 60s;
constexpr std::chrono::seconds write_time = 10s;  // For the client to take anything at all.
constexpr std::chrono::seconds linger_time = 2s;
constexpr std::chrono::seconds heartbeat = 10s;

/// Of a request with all that frames its chunks.
constexpr std::size_t most_parsed = head_bytes + (2 * limits::record_bytes);
constexpr char tls_handshake = 0x16;
constexpr unsigned http_1_1 = 11;

/// With no length, the body ends with the connection.
std::string head_of(const Response& response, std::optional<std::size_t> length, bool keep_alive) {
  wire::response<wire::empty_body> head{static_cast<wire::status>(response.code), http_1_1};
  head.set(wire::field::content_type, response.type);
  head.set(wire::field::cache_control, "no-store");
  head.set("Content-Security-Policy",
           "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
  head.set("Cross-Origin-Resource-Policy", "same-origin");
  head.set("Referrer-Policy", "same-origin");
  head.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) {
    head.set(name, value);
  }
  if (length && response.code != Code::not_modified) {
    head.content_length(*length);
  }
  head.keep_alive(keep_alive);
  std::ostringstream text;
  text << head.base();
  return std::move(text).str();
}

Response body_too_large() {
  return refusal(Code::too_large, fmt::format("the body is larger than the limit of {} bytes",
                                              limits::record_bytes));
}

Response head_too_large() {
  return refusal(
      Code::head_too_large,
      fmt::format("the URL and the headers are larger than the limit of {} bytes", head_bytes));
}

Response unparsable(const boost::system::error_code& error) {
  if (error == wire::error::body_limit) {
    return body_too_large();
  }
  return error == wire::error::header_limit
             ? head_too_large()
             : refusal(Code::bad_request, "this is not an HTTP request: " + error.message());
}

}  // namespace

class Connection::Exchange final : public Responder, public std::enable_shared_from_this<Exchange> {
 public:
  explicit Exchange(Connection& connection)
      : connection_(connection.weak_from_this()), executor_(connection.socket_.get_executor()) {}

  void send(Response response) override {
    pass(
        [response = std::move(response)](Connection& connection) { connection.respond(response); });
  }
  void stream(std::string text) override {
    backlog_ += text.size();
    pass([text = std::move(text)](Connection& connection) { connection.stream(text); });
  }
  void end_stream() override {
    pass([](Connection& connection) {
      connection.enter(Phase::writing, write_time);
      connection.write("\n");
    });
  }
  [[nodiscard]] bool wanted() const override { return wanted_; }
  [[nodiscard]] std::size_t backlog() const override { return backlog_; }

  void give_up() { wanted_ = false; }
  void count_written(std::size_t bytes) { backlog_ -= std::min(bytes, backlog_.load()); }

 private:
  void pass(std::function<void(Connection&)> action) {
    asio::post(executor_, [self = shared_from_this(), action = std::move(action)] {
      if (const auto connection = self->connection_.lock(); connection && self->wanted_) {
        action(*connection);
      }
    });
  }

  std::weak_ptr<Connection> connection_;
  asio::ip::tcp::socket::executor_type executor_;
  std::atomic<bool> wanted_ = true;
  std::atomic<std::size_t> backlog_ = 0;
};

Connection::Connection(asio::ip::tcp::socket socket, asio::ssl::context* tls, Handler& handler)
    : socket_(std::move(socket)), tls_(tls), handler_(handler), timer_(socket_.get_executor()) {}

template <typename Use>
void Connection::with_stream(Use use) {
  if (secured_) {
    use(*secured_);
  } else {
    use(socket_);
  }
}

void Connection::start() {
  Error ignored;
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay{true}, ignored);
  enter(Phase::greeting, request_time);
  if (tls_ == nullptr) {
    await_request();
    return;
  }
  socket_.async_receive(asio::buffer(arriving_, 1), asio::socket_base::message_peek,
                        [self = shared_from_this()](const Error& error, std::size_t) {
                          error ? self->close() : self->shake_hands();
                        });
}

void Connection::shake_hands() {
  if (arriving_.front() != tls_handshake) {
    refuse(refusal(Code::bad_request, "this port serves HTTPS; begin the URL with https://"));
    return;
  }
  secured_.emplace(socket_, *tls_);
  secured_->async_handshake(asio::ssl::stream_base::server,
                            [self = shared_from_this()](const Error& error) {
                              error || self->closed() ? self->close() : self->await_request();
                            });
}

void Connection::close() {
  phase_ = Phase::closed;
  if (exchange_) {
    exchange_->give_up();
  }
  Error ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
}

void Connection::enter(Phase phase, std::chrono::seconds limit) {
  phase_ = phase;
  if (exchange_ && phase != Phase::handling && phase != Phase::streaming) {
    exchange_->give_up();
  }
  timer_.expires_after(limit);
  timer_.async_wait([self = shared_from_this()](const Error& error) {
    if (!error && self->timer_.expiry() <= asio::steady_timer::clock_type::now()) {
      self->on_deadline();
    }
  });
}

void Connection::on_deadline() {
  if (phase_ == Phase::reading) {
    refuse(refusal(Code::too_slow,
                   fmt::format("the request's {} did not arrive within {}s",
                               parser_->is_header_done() ? "body" : "head", request_time.count())));
  } else if (phase_ == Phase::handling) {
    respond(
        refusal(Code::timed_out,
                fmt::format("there was no answer within {}s{}", answer_time.count(),
                            request_.method == "GET"
                                ? ""
                                : ". The event may yet be committed, and is safe to post again")));
  } else if (phase_ == Phase::streaming && output_.empty()) {
    stream(": the stream is alive, and has had nothing to tell for a while\n\n");
  } else {
    close();
  }
}

void Connection::await_request() {
  const bool begun = !parser_ || !input_.empty();
  enter(begun ? Phase::reading : Phase::idle, begun ? request_time : idle_time);
  parser_.emplace();
  parser_->header_limit(head_bytes);
  parser_->body_limit(limits::record_bytes);
  parsed_ = 0;
  request_ = {};
  head_only_ = false;
  parse();
}

void Connection::read() {
  if (std::exchange(reading_, true)) {
    return;
  }
  with_stream([&](auto& stream) {
    stream.async_read_some(asio::buffer(arriving_),
                           [self = shared_from_this()](const Error& error, std::size_t bytes) {
                             self->on_read(error, bytes);
                           });
  });
}

void Connection::on_read(const Error& error, std::size_t bytes) {
  reading_ = false;
  if (error || closed()) {
    if (phase_ != Phase::writing) {  // A client that has sent its last may still be reading.
      close();
    }
    return;
  }
  if (phase_ == Phase::streaming || phase_ == Phase::lingering) {
    read();
    return;
  }
  input_.append(arriving_.data(), bytes);
  if (phase_ == Phase::idle) {
    enter(Phase::reading, request_time);
  }
  if (phase_ == Phase::reading) {
    parse();
  }
}

void Connection::parse() {
  while (!input_.empty() && !parser_->is_done()) {
    const bool had_head = parser_->is_header_done();
    Error error;
    const std::size_t taken = parser_->put(asio::buffer(input_), error);
    input_.erase(0, taken);
    parsed_ += taken;
    const bool needs_more = error == wire::error::need_more;
    if (error && !needs_more) {
      refuse(unparsable(error));
      return;
    }
    if (parsed_ + (needs_more ? input_.size() : 0) > (had_head ? most_parsed : head_bytes)) {
      refuse(had_head ? body_too_large() : head_too_large());
      return;
    }
    if (needs_more) {
      break;
    }
    if (!had_head && parser_->is_header_done() && !take_head()) {
      return;
    }
  }
  parser_->is_done() ? dispatch() : read();
}

bool Connection::take_head() {
  const auto& head = parser_->get();
  head_only_ = head.method() == wire::verb::head;
  keep_alive_ = head.keep_alive() && head.version() == http_1_1;
  request_.method = head_only_ ? "GET" : std::string{head.method_string()};
  request_.target = std::string{head.target()};
  for (const auto& field : head) {
    std::string& value = request_.headers[lower_case(std::string{field.name_string()})];
    value += (value.empty() ? "" : ", ") + std::string{field.value()};
  }
  if (const std::optional<Response> refused = handler_.screen(request_)) {
    parser_->is_done() ? respond(*refused) : refuse(*refused);
    return false;
  }
  if (!parser_->is_done()) {
    enter(Phase::reading, request_time);
    if (lower_case(request_.header("expect")) == "100-continue") {
      write("HTTP/1.1 100 Continue\r\n\r\n");
    }
  }
  return true;
}

void Connection::dispatch() {
  request_.body = std::move(parser_->get().body());
  enter(Phase::handling, answer_time);
  exchange_ = std::make_shared<Exchange>(*this);
  handler_.handle(request_, exchange_);
  if (request_.method == "GET" && keep_alive_ && input_.empty()) {
    read();  // No work is done for a client that has left.
  }
}

void Connection::respond(const Response& response) {
  handler_.note(request_, response.code);
  enter(Phase::writing, write_time);
  write(head_of(response, response.body.size(), keep_alive_) + (head_only_ ? "" : response.body));
}

/// For a request whose end will not be found.
void Connection::refuse(const Response& response) {
  keep_alive_ = false;
  respond(response);
}

void Connection::stream(std::string text) {
  if (phase_ == Phase::handling) {
    const Response head{.type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}};
    handler_.note(request_, head.code);
    keep_alive_ = false;
    enter(head_only_ ? Phase::writing : Phase::streaming, write_time);
    text = head_of(head, std::nullopt, false) + (head_only_ ? "" : text);
    read();  // To hear at once of a client that leaves.
  } else if (output_.empty()) {
    enter(Phase::streaming, write_time);
  }
  write(std::move(text));
}

void Connection::write(std::string bytes) {
  output_.push_back(std::move(bytes));
  if (output_.size() == 1) {
    flush();
  }
}

void Connection::flush() {
  with_stream([&](auto& stream) {
    stream.async_write_some(asio::buffer(output_.front()) + written_,
                            [self = shared_from_this()](const Error& error, std::size_t bytes) {
                              self->on_written(error, bytes);
                            });
  });
}

void Connection::on_written(const Error& error, std::size_t bytes) {
  if (error || closed()) {
    close();
    return;
  }
  written_ += bytes;
  if (written_ == output_.front().size()) {
    output_.pop_front();
    written_ = 0;
  }
  if (phase_ == Phase::streaming) {
    exchange_->count_written(bytes);
  }
  if (phase_ == Phase::streaming || phase_ == Phase::writing) {
    enter(phase_, output_.empty() ? heartbeat : write_time);
  }
  if (!output_.empty()) {
    flush();
  } else if (phase_ == Phase::writing && keep_alive_) {
    await_request();
  } else if (phase_ == Phase::writing) {
    Error ignored;
    std::ignore = socket_.shutdown(asio::socket_base::shutdown_send, ignored);
    enter(Phase::lingering, linger_time);
    read();
  }
}

}  // namespace weir::http
