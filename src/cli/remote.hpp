// The way from a command to a running Weir, and the exit status that each refusal means.
#pragma once

#include <nlohmann/json.hpp>

#include <chrono>
#include <stdexcept>
#include <string>

#include "cli/remote_options.hpp"
#include "connectors/http/client.hpp"

namespace weir {

using Json = nlohmann::ordered_json;

/// Each call may throw CommandFailed.
class Remote {
 public:
  /// Throws InputError.
  explicit Remote(const RemoteOptions& options,
                  std::chrono::seconds patience = std::chrono::seconds{30});

  std::string get_text(const std::string& path, http::Pairs parameters = {});
  Json get(const std::string& path, http::Pairs parameters = {});
  /// Follows the pages of a list until it has so many items.
  Json list(const std::string& path, const http::Pairs& parameters, std::size_t most);
  Json post(const Json& event);
  void stream(http::Pairs parameters, const http::Client::LineTaker& take);

 private:
  template <typename Call>
  std::string checked(http::Pairs& parameters, Call call);
  [[nodiscard]] Json parsed(const std::string& body) const;
  [[noreturn]] void fail(const http::Response& refusal) const;

  http::Client client_;
  std::optional<std::string> shard_;
};

/// "/v1/jobs/NAME".
std::string item_path(const std::string& list, const std::string& name);

}  // namespace weir
