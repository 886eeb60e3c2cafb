#include "connectors/http/client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <exception>

#include "codec/http_settings.hpp"

namespace weir::http {
namespace {

constexpr long connect_seconds = 5;
constexpr long most_redirects = 3;
/// Of a response, or of one line of a stream.
constexpr std::size_t most_received = std::size_t{256} * 1024 * 1024;

std::string query_of(const Pairs& parameters) {
  std::string query;
  for (const auto& [key, value] : parameters) {
    query += fmt::format("{}{}={}", query.empty() ? '?' : '&', key, url_encoded(value));
  }
  return query;
}

Code code_of(CURL* handle) {
  long code = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &code);
  return static_cast<Code>(code);
}

}  // namespace

struct Client::Transfer {
  CURL* handle = nullptr;
  const LineTaker* take = nullptr;
  std::string received;
  bool had_enough = false;
  std::exception_ptr failure;  // No exception may pass through libcurl.

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.received.append(bytes, count);
      if (transfer.take != nullptr && code_of(transfer.handle) == Code::ok) {
        transfer.pass_lines_on();
      }
    } catch (...) {
      transfer.failure = std::current_exception();
    }
    return transfer.failure || transfer.had_enough || transfer.received.size() > most_received
               ? 0
               : count;
  }

  void pass_lines_on() {
    std::size_t start = 0;
    for (auto end = received.find('\n'); end != std::string::npos && !had_enough;
         end = received.find('\n', start)) {
      had_enough = !(*take)(std::string_view{received}.substr(start, end - start));
      start = end + 1;
    }
    received.erase(0, start);
  }
};

Client::Client(Endpoint endpoint)
    : endpoint_(std::move(endpoint)), handle_(curl_easy_init(), &curl_easy_cleanup) {}

Response Client::get(const std::string& path, const Pairs& parameters) {
  return perform(path, parameters, nullptr, nullptr);
}

Response Client::post(const std::string& path, const Pairs& parameters, const std::string& json) {
  return perform(path, parameters, &json, nullptr);
}

Response Client::stream(const std::string& path, const Pairs& parameters, const LineTaker& take) {
  return perform(path, parameters, nullptr, &take);
}

Response Client::perform(const std::string& path, const Pairs& parameters, const std::string* json,
                         const LineTaker* take) {
  CURL* handle = handle_.get();
  curl_easy_reset(handle);
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(handle, option, value); };
  const std::string& base = endpoint_.url;
  const std::string url = base + path + query_of(parameters);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{
      curl_slist_append(nullptr, "Content-Type: application/json"), &curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> cause{};
  Transfer transfer{handle, take};

  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_CONNECTTIMEOUT, std::min<long>(connect_seconds, endpoint_.patience.count()));
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, most_redirects);
  set(CURLOPT_UNRESTRICTED_AUTH, 1L);
  set(CURLOPT_REDIR_PROTOCOLS_STR, base.starts_with("https:") ? "https" : "http,https");
  if (take == nullptr) {
    set(CURLOPT_TIMEOUT, static_cast<long>(endpoint_.patience.count()));
  } else {
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(endpoint_.patience.count()));
  }
  if (is_loopback(host_of(base.substr(base.find("//") + 2)))) {
    set(CURLOPT_NOPROXY, "*");
  }
  if (!endpoint_.token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, endpoint_.token.c_str());
  }
  if (!endpoint_.ca_file.empty()) {
    set(CURLOPT_CAINFO, endpoint_.ca_file.c_str());
  }
  if (json != nullptr) {
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDS, json->c_str());
  }

  const CURLcode result = curl_easy_perform(handle);
  if (transfer.failure) {
    std::rethrow_exception(transfer.failure);
  }
  if (result != CURLE_OK && !transfer.had_enough) {
    throw Unreachable(cause.front() != '\0' ? cause.data() : curl_easy_strerror(result));
  }
  return {code_of(handle), std::move(transfer.received)};
}

}  // namespace weir::http
