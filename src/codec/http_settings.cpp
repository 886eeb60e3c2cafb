#include "codec/http_settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "codec/config_walk.hpp"
#include "codec/kafka_settings.hpp"
#include "codec/pool_settings.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

constexpr auto role_names = std::to_array<std::string_view>({"read", "team", "admin"});
constexpr std::size_t shortest_secret = 16;
constexpr std::size_t longest_secret = 1024;

bool is_ipv6(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

class TokenReader {
 public:
  explicit TokenReader(ConfigWalk& walk) : walk_{&walk} {}

  Token read(const ConfigEntry& item) {
    Token token;
    const YAML::Node& map = item.value;
    if (!map.IsMap() || !map["name"] || !map["role"] || !map["secret"] == !map["secret_file"]) {
      walk_->note(item.line, item.key,
                  "a token needs a 'name', a 'role', and a 'secret' or a 'secret_file', as in "
                  "'- {name: ops, role: admin, secret_file: ops.token}'");
      return token;
    }
    bool sound = true;
    for (const ConfigEntry& entry : walk_->entries_of(item)) {
      sound &= walk_->attempt(entry, [&] { read_key(entry, token); });
    }
    if (sound && token.role == TokenRole::team && token.pool.empty()) {
      walk_->note(item.line, item.key, "a token of role 'team' needs the 'pool' that binds it");
    } else if (sound && token.role == TokenRole::admin && !token.pool.empty()) {
      walk_->note(item.line, item.key, "an 'admin' is bound to no pool; give it the role 'team'");
    }
    return token;
  }

 private:
  void read_key(const ConfigEntry& entry, Token& token) {
    if (entry.name == "name") {
      token.name = required_name(single_value(entry.value), {});
      require_new(names_, token.name, entry.line);
    } else if (entry.name == "role") {
      token.role = static_cast<TokenRole>(chosen(single_value(entry.value), role_names, {}));
    } else if (entry.name == "pool") {
      token.pool = parse_pool(single_value(entry.value));
    } else if (entry.name == "secret") {
      token.secret = single_value(entry.value);
      check_secret(token.secret);
      require_new(secrets_, token.secret, entry.line);
    } else if (entry.name == "secret_file") {
      token.secret_file = walk_->path_of(single_value(entry.value));
    } else {
      // A comma in a secret that has no quotes makes a key of the rest.
      walk_->note(entry.line, entry.key.substr(0, entry.key.size() - entry.name.size() - 1),
                  "has an unknown key; expected name, role, pool, secret and secret_file");
    }
  }

  static void require_new(std::map<std::string, int>& lines, const std::string& value, int line) {
    if (const auto [first, is_new] = lines.emplace(value, line); !is_new) {
      Field{}.refuse(fmt::format("is also that of the token on line {}", first->second + 1));
    }
  }

  std::map<std::string, int> names_;
  std::map<std::string, int> secrets_;
  ConfigWalk* walk_;
};

}  // namespace

std::string_view to_text(TokenRole role) {
  return role_names.at(static_cast<std::size_t>(role));
}

std::string to_text(const Address& address) {
  return is_ipv6(address.host) ? fmt::format("[{}]:{}", address.host, address.port)
                               : fmt::format("{}:{}", address.host, address.port);
}

bool is_loopback(const std::string& host) {
  constexpr unsigned char loopback_network = 127;
  std::array<unsigned char, sizeof(in_addr)> four{};
  in6_addr six{};
  return host == "localhost" ||
         (inet_pton(AF_INET, host.c_str(), four.data()) == 1 && four[0] == loopback_network) ||
         (inet_pton(AF_INET6, host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

bool is_any_address(const std::string& host) {
  return host == "0.0.0.0" || host == "::";
}

std::string host_of(std::string_view authority) {
  return lower_case(authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                               : authority.substr(0, authority.find(':')));
}

Address parse_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::string_view before = text.substr(0, colon);
  std::string host = colon == std::string_view::npos ? "127.0.0.1"
                     : before.empty()                ? "0.0.0.0"
                                                     : host_of(before);
  const bool host_is_sound = before.starts_with('[') ? before.ends_with(']') && is_ipv6(host)
                                                     : leading_word(before) == before;
  int port = 0;
  if (!host_is_sound || !absl::SimpleAtoi(std::string{text.substr(colon + 1)}, &port) || port < 0 ||
      port > std::numeric_limits<std::uint16_t>::max()) {
    Field{}.refuse(in_quotes(text) + " is not host:port, such as 127.0.0.1:8080 or [::1]:8080");
  }
  return {std::move(host), static_cast<std::uint16_t>(port)};
}

std::string parse_listen(std::string_view text) {
  return lower_case(text) == "off" ? "off" : to_text(parse_address(text));
}

std::string parse_base_url(std::string_view text) {
  const std::string_view url = text.substr(0, text.find_last_not_of('/') + 1);
  const bool has_scheme = url.starts_with("http://") || url.starts_with("https://");
  const std::string_view authority = has_scheme ? url.substr(url.find("//") + 2) : "";
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
           std::string_view{".-_:[]"}.find(letter) != std::string_view::npos;
  };
  if (authority.empty() || !std::ranges::all_of(authority, is_plain)) {
    Field{}.refuse(in_quotes(text) + " is not a URL with no path, such as https://weir-1:8080");
  }
  return std::string{url};
}

void check_secret(std::string_view secret) {
  if (secret.size() < shortest_secret || secret.size() > longest_secret ||
      !std::ranges::all_of(secret,
                           [](unsigned char letter) { return absl::ascii_isgraph(letter); })) {
    Field{}.refuse(fmt::format(
        "a secret is {} to {} ASCII characters with no space; `openssl rand -hex 32` makes one",
        shortest_secret, longest_secret));
  }
}

std::vector<Token> read_tokens(const ConfigEntry& list, ConfigWalk& walk) {
  TokenReader reader{walk};
  std::vector<Token> tokens;
  for (const ConfigEntry& item :
       walk.items_of(list, most_tokens, "each token begins with '- name:'")) {
    tokens.push_back(reader.read(item));
  }
  return tokens;
}

}  // namespace weir
