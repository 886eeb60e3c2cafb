// Requests and responses, free of the library that carries them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::http {

enum class Code : std::uint16_t {
  ok = 200,
  not_modified = 304,
  redirect = 307,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  too_slow = 408,
  conflict = 409,
  too_large = 413,
  wrong_type = 415,
  rejected = 422,
  too_many = 429,
  head_too_large = 431,
  failed = 500,
  unavailable = 503,
  timed_out = 504
};

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;                          // HEAD comes as GET.
  std::string target;                          // As it was sent.
  std::map<std::string, std::string> headers;  // By name, in lower case.
  std::string body;

  /// Empty where there is none.
  [[nodiscard]] std::string header(const std::string& name) const;
  // Decoded.
  [[nodiscard]] std::vector<std::string> segments() const;
  [[nodiscard]] Pairs parameters() const;
};

struct Response {
  Code code = Code::ok;
  std::string body;
  std::string type = "application/json";
  Pairs headers;
};

/// `{"error": message}`, with the `field` at fault if there is one.
Response refusal(Code code, std::string_view message, std::string_view field = {});

/// For one segment of a path, or one value of a query.
std::string url_encoded(std::string_view text);

/// The way back to the client of one request. Safe from any thread, and no call blocks.
class Responder {
 public:
  Responder() = default;
  virtual ~Responder() = default;
  Responder(const Responder&) = delete;
  Responder& operator=(const Responder&) = delete;

  virtual void send(Response response) = 0;
  /// In place of `send`: the first call begins a stream of server-sent events.
  virtual void stream(std::string text) = 0;
  virtual void end_stream() = 0;

  /// False once it has been answered, has timed out or has lost its client.
  [[nodiscard]] virtual bool wanted() const = 0;
  /// Bytes of the stream that the client has yet to take.
  [[nodiscard]] virtual std::size_t backlog() const = 0;
};

}  // namespace weir::http
