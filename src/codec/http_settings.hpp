// The `http` section: addresses and tokens. No message here shows a secret.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

class ConfigWalk;
struct ConfigEntry;

inline constexpr std::string_view usual_listen = "127.0.0.1:8080";
inline constexpr std::size_t most_tokens = 1024;

enum class TokenRole : std::uint8_t { read, team, admin };

std::string_view to_text(TokenRole role);

struct Token {
  std::string name;
  TokenRole role = TokenRole::read;
  std::string pool;  // Empty for the whole shard. A team has one, an administrator none.
  // One of these two. The file is read only by those that serve.
  std::string secret;
  std::string secret_file;

  bool operator==(const Token&) const = default;
};

/// Paths are absolute, once the file is loaded.
struct HttpConfig {
  std::optional<std::string> listen;  // "off", or as `parse_address` takes it.
  std::optional<std::string> advertise;
  std::optional<std::string> tls_certificate;
  std::optional<std::string> tls_key;
  std::vector<Token> tokens;  // With distinct names.

  [[nodiscard]] bool off() const { return listen == "off"; }
};

struct Address {
  std::string host;  // IPv6 without its brackets.
  std::uint16_t port = 0;
};

/// "127.0.0.1:8080", "[::1]:8080".
std::string to_text(const Address& address);
/// By its spelling alone: "localhost", 127.0.0.0/8 and ::1.
bool is_loopback(const std::string& host);
bool is_any_address(const std::string& host);
/// The host in "host", "host:port" or "[host]:port", in lower case.
std::string host_of(std::string_view authority);

// These throw BadField.
/// A bare port is on 127.0.0.1, and ":port" on every address.
Address parse_address(std::string_view text);
/// Returns "off", or the address in full.
std::string parse_listen(std::string_view text);
/// "https://host:port", with no slash at its end.
std::string parse_base_url(std::string_view text);
void check_secret(std::string_view secret);

/// Faults are noted in `walk`.
std::vector<Token> read_tokens(const ConfigEntry& list, ConfigWalk& walk);

}  // namespace weir
