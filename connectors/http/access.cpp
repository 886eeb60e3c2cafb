#include "connectors/http/access.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include "codec/config.hpp"
#include "codec/field.hpp"
#include "codec/text.hpp"
#include "connectors/file/input_file.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir::http {
namespace {

/// Of "https://host:port". Empty for the origin "null".
std::string authority_of(const std::string& origin) {
  const std::size_t slashes = origin.find("://");
  return slashes == std::string::npos ? "" : lower_case(origin.substr(slashes + 3));
}

Response challenge(std::string_view message) {
  Response response = refusal(Code::unauthorized, message);
  response.headers = {{"WWW-Authenticate", "Bearer realm=\"weir\""}};
  return response;
}

}  // namespace

std::string read_secret(const std::string& file) {
  std::string secret = InputFile{file}.read_all(limits::text_bytes);
  absl::StripAsciiWhitespace(&secret);
  try {
    check_secret(secret);
  } catch (const BadField& bad) {
    throw InputError(fmt::format("{}: {}", printable(file, limits::text_bytes), bad.what()));
  }
  return secret;
}

Doorkeeper::Doorkeeper(const HttpConfig& config)
    : advertised_(authority_of(config.advertise.value_or(""))) {
  for (const Token& token : config.tokens) {
    const std::string secret = token.secret.empty() ? read_secret(token.secret_file) : token.secret;
    const auto [entry, is_new] =
        callers_.try_emplace(digest_of(secret), Caller{token.name, token.role, token.pool});
    if (!is_new) {
      throw InputError(fmt::format("http.tokens: {} and {} have the same secret",
                                   in_quotes(entry->second.token), in_quotes(token.name)));
    }
  }
}

Doorkeeper::Digest Doorkeeper::digest_of(std::string_view secret) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return digest;
}

std::variant<Caller, Response> Doorkeeper::admit(const Request& request) const {
  if (std::optional<Response> refused = refuse_other_sites(request)) {
    return *std::move(refused);
  }
  if (callers_.empty()) {
    return Caller{};
  }
  constexpr std::string_view scheme = "bearer ";
  const std::string given = request.header("authorization");
  if (!lower_case(given).starts_with(scheme)) {
    return challenge("a token is needed; send the header 'Authorization: Bearer SECRET'");
  }
  const Caller* caller = lookup(
      callers_, digest_of(std::string{absl::StripAsciiWhitespace(given.substr(scheme.size()))}));
  if (caller == nullptr) {
    return challenge("the token is not one of http.tokens");
  }
  return *caller;
}

std::optional<Response> Doorkeeper::refuse_other_sites(const Request& request) const {
  // A site whose name has been pointed at this machine is its own origin, but has no token.
  const std::string host = lower_case(request.header("host"));
  if (callers_.empty() && !host.empty() && !is_loopback(host_of(host)) && host != advertised_) {
    return refusal(Code::forbidden,
                   fmt::format("without http.tokens, Weir answers only to a loopback address or to "
                               "http.advertise, and not to {}",
                               in_quotes(host)));
  }
  const std::string origin = authority_of(request.header("origin"));
  const bool foreign_origin = request.headers.contains("origin") &&
                              (origin.empty() || (origin != host && origin != advertised_));
  const bool follows_a_link =
      request.method == "GET" && request.header("sec-fetch-dest") == "document";
  if (foreign_origin || (request.header("sec-fetch-site").ends_with("-site") && !follows_a_link)) {
    return refusal(Code::forbidden, "a page from another site may not use this API");
  }
  return std::nullopt;
}

}  // namespace weir::http
