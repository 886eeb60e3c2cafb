// Who is asking, and whether a browser was made to ask by another site.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "codec/http_settings.hpp"
#include "connectors/http/message.hpp"

namespace weir::http {

struct Caller {
  std::string token;  // Its name. Empty where there are no tokens.
  TokenRole role = TokenRole::admin;
  std::string pool;  // Empty for the whole shard.
};

/// The one secret that a file holds. Throws InputError.
std::string read_secret(const std::string& file);

class Doorkeeper {
 public:
  /// Reads the secrets' files. Throws InputError.
  explicit Doorkeeper(const HttpConfig& config);

  [[nodiscard]] std::variant<Caller, Response> admit(const Request& request) const;

 private:
  /// Secrets are found by their digests, so the time of a search says nothing of them.
  using Digest = std::array<unsigned char, 32>;

  static Digest digest_of(std::string_view secret);
  [[nodiscard]] std::optional<Response> refuse_other_sites(const Request& request) const;

  std::string advertised_;  // Its authority.
  std::map<Digest, Caller> callers_;
};

}  // namespace weir::http
