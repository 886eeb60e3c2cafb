#include "connectors/http/message.hpp"

#include <absl/strings/str_split.h>
#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "debug/fields_json.hpp"

namespace weir::http {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string url_decoded(const std::string& text) {
  int length = 0;
  const CurlText plain{curl_easy_unescape(nullptr, text.c_str(), 0, &length), &curl_free};
  return {plain.get(), static_cast<std::size_t>(length)};
}

}  // namespace

std::string Request::header(const std::string& name) const {
  const std::string* value = lookup(headers, name);
  return value != nullptr ? *value : "";
}

std::vector<std::string> Request::segments() const {
  std::vector<std::string> parts =
      absl::StrSplit(target.substr(0, target.find('?')), '/', absl::SkipEmpty{});
  std::ranges::transform(parts, parts.begin(), url_decoded);
  return parts;
}

Pairs Request::parameters() const {
  const std::size_t mark = target.find('?');
  std::string query = mark == std::string::npos ? "" : target.substr(mark + 1);
  std::ranges::replace(query, '+', ' ');
  Pairs pairs;
  for (const auto part : absl::StrSplit(query, '&', absl::SkipEmpty{})) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(part, absl::MaxSplits('=', 1));
    pairs.emplace_back(url_decoded(pair.first), url_decoded(pair.second));
  }
  return pairs;
}

Response refusal(Code code, std::string_view message, std::string_view field) {
  debug::Json json{{"error", printable(message, limits::text_bytes)}};
  if (!field.empty()) {
    json["field"] = printable(field, limits::text_bytes);
  }
  return {code, debug::json_text(json, -1) + '\n'};
}

std::string url_encoded(std::string_view text) {
  return CurlText{curl_easy_escape(nullptr, std::string{text}.c_str(), 0), &curl_free}.get();
}

}  // namespace weir::http
