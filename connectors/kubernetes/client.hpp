// HTTP to one API server: many requests at once, on the caller's thread.
#pragma once

#include <curl/curl.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "connectors/kubernetes/credentials.hpp"
#include "core/model/units.hpp"
#include "kubernetes/api.hpp"

namespace weir::kubernetes {

/// The caller may take from the body while it comes in.
struct Exchange {
  Reply reply;
  bool done = false;
  Duration retry_after{};
};

class Client {
 public:
  /// `multiplexed` requests share one connection, where the server speaks HTTP/2.
  explicit Client(bool multiplexed);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  /// For later requests.
  void set_credentials(Credentials credentials) { credentials_ = std::move(credentials); }
  // The request ends when its caller lets go of the result.
  std::shared_ptr<Exchange> get(const std::string& path, Duration timeout);
  std::shared_ptr<Exchange> send(const Call& call, Duration timeout);

  /// Returns when there is something to do, or after `wake`.
  void wait(Duration longest);
  /// Reads and writes what it can without waiting.
  void advance();
  /// Safe from any thread.
  void wake();

 private:
  struct Transfer;

  std::shared_ptr<Exchange> start(const std::string& path, const Call* call, Duration timeout);

  bool multiplexed_;
  Credentials credentials_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::map<CURL*, std::unique_ptr<Transfer>> transfers_;
};

/// For a value in a query.
std::string escaped(const std::string& value);

}  // namespace weir::kubernetes
