#include "cli/remote.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "codec/config.hpp"
#include "codec/field.hpp"
#include "codec/text.hpp"
#include "connectors/http/access.hpp"
#include "connectors/http/console.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

constexpr std::size_t items_per_request = 1'000;

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::string{absl::StripAsciiWhitespace(value)} : "";
}

http::Endpoint endpoint_of(const RemoteOptions& options, std::chrono::seconds patience) {
  http::Endpoint endpoint{.url = options.server.value_or(from_environment("WEIR_SERVER")),
                          .token = options.token_file ? http::read_secret(*options.token_file)
                                                      : from_environment("WEIR_TOKEN"),
                          .ca_file = options.ca_file.value_or(from_environment("WEIR_CA_FILE")),
                          .patience = patience};
  if (options.config) {
    endpoint.url = http::local_url(load_config(*options.config).http);
  } else if (endpoint.url.empty()) {
    endpoint.url = usual_listen;
  }
  if (!is_printable(endpoint.token)) {
    throw InputError("WEIR_TOKEN holds a line break or another control character");
  }
  try {
    const bool bare = endpoint.url.find("://") == std::string::npos;
    endpoint.url = parse_base_url((bare ? "http://" : "") + endpoint.url);
  } catch (const BadField& bad) {
    throw InputError(
        fmt::format("{}: {}", options.server ? "--server" : "WEIR_SERVER", bad.what()));
  }
  return endpoint;
}

Exit exit_for(http::Code code) {
  switch (code) {
    case http::Code::bad_request:
    case http::Code::too_large:
      return Exit::unusable_input;
    case http::Code::not_found:
      return Exit::not_found;
    case http::Code::unauthorized:
    case http::Code::forbidden:
      return Exit::denied;
    case http::Code::too_many:
      return Exit::unavailable;
    default:
      return code > http::Code::failed ? Exit::unavailable : Exit::failed;
  }
}

}  // namespace

Remote::Remote(const RemoteOptions& options, std::chrono::seconds patience)
    : client_(endpoint_of(options, patience)), shard_(options.shard) {}

template <typename Call>
std::string Remote::checked(http::Pairs& parameters, Call call) {
  if (shard_) {
    parameters.emplace_back("shard", *shard_);
  }
  try {
    http::Response response = call();
    if (response.code != http::Code::ok) {
      fail(response);
    }
    return std::move(response.body);
  } catch (const http::Unreachable& unreachable) {
    throw CommandFailed(
        Exit::unavailable,
        fmt::format("cannot reach Weir at {}: {}. --server or WEIR_SERVER says where it is",
                    client_.url(), unreachable.what()));
  }
}

void Remote::fail(const http::Response& refusal) const {
  const Json json = Json::parse(refusal.body, nullptr, false);
  if (!json.contains("error") || !json["error"].is_string()) {
    throw CommandFailed(Exit::unavailable,
                        fmt::format("{} answers with status {}, and is not Weir", client_.url(),
                                    static_cast<int>(refusal.code)));
  }
  std::string message = json["error"];
  if (json.contains("field")) {
    // A parameter is named after its flag. An event's field is a path.
    const std::string field = json["field"];
    const bool is_flag =
        refusal.code == http::Code::bad_request && field.find('.') == std::string::npos;
    message = fmt::format("{}{}: {}", is_flag ? "--" : "", field, message);
  }
  if (refusal.code == http::Code::unauthorized) {
    message = fmt::format("{} needs one of its tokens, in WEIR_TOKEN or --token-file: {}",
                          client_.url(), message.substr(0, message.find(';')));
  }
  throw CommandFailed(exit_for(refusal.code), printable(message, limits::text_bytes));
}

Json Remote::parsed(const std::string& body) const {
  Json json = Json::parse(body, nullptr, false);
  if (!json.is_object()) {
    throw CommandFailed(Exit::unavailable, client_.url() + " answers, but is not Weir");
  }
  return json;
}

std::string Remote::get_text(const std::string& path, http::Pairs parameters) {
  return checked(parameters, [&] { return client_.get(path, parameters); });
}

Json Remote::get(const std::string& path, http::Pairs parameters) {
  return parsed(get_text(path, std::move(parameters)));
}

Json Remote::list(const std::string& path, const http::Pairs& parameters, std::size_t most) {
  Json items = Json::array();
  Json page{{"next", nullptr}};
  do {
    http::Pairs paged = parameters;
    paged.emplace_back("limit", std::to_string(std::min(most - items.size(), items_per_request)));
    if (!page["next"].is_null()) {
      paged.emplace_back("cursor", page["next"]);
    }
    page = get(path, std::move(paged));
    std::ranges::move(page.at("items"), std::back_inserter(items));
  } while (!page["next"].is_null() && items.size() < most);
  page["items"] = std::move(items);
  return page;
}

Json Remote::post(const Json& event) {
  http::Pairs parameters;
  return parsed(
      checked(parameters, [&] { return client_.post("/v1/events", parameters, event.dump()); }));
}

void Remote::stream(http::Pairs parameters, const http::Client::LineTaker& take) {
  checked(parameters, [&] { return client_.stream("/v1/stream", parameters, take); });
}

std::string item_path(const std::string& list, const std::string& name) {
  if (name.empty()) {
    throw InputError("the name is empty");
  }
  return fmt::format("/v1/{}/{}", list, http::url_encoded(name));
}

}  // namespace weir
