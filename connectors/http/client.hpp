// Calls a Weir's API. It follows a standby to the owner, and takes the token along.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "connectors/http/message.hpp"

namespace weir::http {

/// There was no answer.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Endpoint {
  std::string url;  // With no slash at its end.
  std::string token;
  std::string ca_file;
  std::chrono::seconds patience{30};  // For the next byte.
};

/// Each call may throw Unreachable. `path` is encoded already, and the parameters are not.
class Client {
 public:
  /// Takes each line of a stream, and says whether to go on.
  using LineTaker = std::function<bool(std::string_view line)>;

  explicit Client(Endpoint endpoint);

  [[nodiscard]] const std::string& url() const { return endpoint_.url; }

  Response get(const std::string& path, const Pairs& parameters);
  Response post(const std::string& path, const Pairs& parameters, const std::string& json);
  /// The response has a body only if it is a refusal.
  Response stream(const std::string& path, const Pairs& parameters, const LineTaker& take);

 private:
  struct Transfer;

  Response perform(const std::string& path, const Pairs& parameters, const std::string* json,
                   const LineTaker* take);

  Endpoint endpoint_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace weir::http
