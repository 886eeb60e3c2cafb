#include "connectors/kubernetes/client.hpp"

#include <algorithm>
#include <array>

namespace weir::kubernetes {
namespace {

/// Of a page of a list, or of one event.
constexpr std::size_t most_reply_bytes = std::size_t{1} << 30U;
constexpr long connect_seconds = 10;
/// A peer that has vanished is noticed within a minute.
constexpr long keepalive_seconds = 5;
constexpr long most_kept_connections = 64;

constexpr auto content_types = std::to_array<const char*>(
    {"Content-Type: application/json", "Content-Type: application/merge-patch+json",
     "Content-Type: application/strategic-merge-patch+json",
     "Content-Type: application/json-patch+json"});

}  // namespace

struct Client::Transfer {
  explicit Transfer(CURLM* owner) : multi(owner) {}
  ~Transfer() { curl_multi_remove_handle(multi, handle.get()); }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  void set(CURLoption option, auto value) { curl_easy_setopt(handle.get(), option, value); }
  void add_header(const char* line) { headers.reset(curl_slist_append(headers.release(), line)); }

  void set_pem(CURLoption option, std::string pem) {
    if (!pem.empty()) {
      curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
      set(option, &blob);
    }
  }

  void note_status() const {
    long status = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
    exchange->reply.status = static_cast<int>(status);
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    std::string& body = static_cast<Transfer*>(self)->exchange->reply.body;
    return body.append(bytes, count).size() > most_reply_bytes ? 0 : count;
  }

  CURLM* multi;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr,
                                                                      &curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> cause{};
  std::shared_ptr<Exchange> exchange = std::make_shared<Exchange>();
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), &curl_easy_cleanup};
};

Client::Client(bool multiplexed)
    : multiplexed_(multiplexed), multi_(curl_multi_init(), &curl_multi_cleanup) {
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, most_kept_connections);
}

Client::~Client() = default;

std::shared_ptr<Exchange> Client::get(const std::string& path, Duration timeout) {
  return start(path, nullptr, timeout);
}

std::shared_ptr<Exchange> Client::send(const Call& call, Duration timeout) {
  return start(call.path, &call, timeout);
}

std::shared_ptr<Exchange> Client::start(const std::string& path, const Call* call,
                                        Duration timeout) {
  auto transfer = std::make_unique<Transfer>(multi_.get());
  transfer->set(CURLOPT_URL, (credentials_.server + path).c_str());
  transfer->set(CURLOPT_PROXY, credentials_.proxy.c_str());
  transfer->set(CURLOPT_HTTP_VERSION,
                multiplexed_ ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1);
  transfer->set(CURLOPT_PIPEWAIT,
                multiplexed_ && credentials_.server.starts_with("https:") ? 1L : 0L);
  transfer->set(CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
  transfer->set(CURLOPT_NOSIGNAL, 1L);
  transfer->set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  transfer->set(CURLOPT_TIMEOUT_MS,
                static_cast<long>(std::chrono::ceil<std::chrono::milliseconds>(timeout).count()));
  transfer->set(CURLOPT_TCP_KEEPALIVE, 1L);
  transfer->set(CURLOPT_TCP_KEEPIDLE, keepalive_seconds);
  transfer->set(CURLOPT_TCP_KEEPINTVL, keepalive_seconds);
  transfer->set(CURLOPT_ERRORBUFFER, transfer->cause.data());
  transfer->set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
  transfer->set(CURLOPT_WRITEDATA, transfer.get());
  transfer->set(CURLOPT_SSL_VERIFYPEER, credentials_.insecure ? 0L : 1L);
  transfer->set(CURLOPT_SSL_VERIFYHOST, credentials_.insecure ? 0L : 2L);
  if (!credentials_.authority.empty()) {  // It is the only one to be trusted.
    transfer->set(CURLOPT_CAINFO, nullptr);
    transfer->set(CURLOPT_CAPATH, nullptr);
  }
  transfer->set_pem(CURLOPT_CAINFO_BLOB, credentials_.authority);
  transfer->set_pem(CURLOPT_SSLCERT_BLOB, credentials_.certificate);
  transfer->set_pem(CURLOPT_SSLKEY_BLOB, credentials_.key);
  transfer->add_header("Accept: application/json");
  if (!credentials_.token.empty()) {
    transfer->add_header(("Authorization: Bearer " + credentials_.token).c_str());
  }
  if (call != nullptr) {
    transfer->set(CURLOPT_COPYPOSTFIELDS, call->body.c_str());
    transfer->set(CURLOPT_CUSTOMREQUEST, call->verb == Verb::create ? "POST" : "PATCH");
    transfer->add_header(content_types.at(static_cast<std::size_t>(call->verb)));
    transfer->add_header("Expect:");
  }
  transfer->set(CURLOPT_HTTPHEADER, transfer->headers.get());
  CURL* handle = transfer->handle.get();
  curl_multi_add_handle(multi_.get(), handle);
  return transfers_.emplace(handle, std::move(transfer)).first->second->exchange;
}

void Client::wait(Duration longest) {
  const auto pause = std::chrono::ceil<std::chrono::milliseconds>(std::max(longest, Duration{}));
  curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(pause.count()), nullptr);
}

void Client::wake() {
  curl_multi_wakeup(multi_.get());
}

void Client::advance() {
  std::erase_if(transfers_,
                [](const auto& entry) { return entry.second->exchange.use_count() == 1; });
  int count = 0;
  curl_multi_perform(multi_.get(), &count);
  for (const auto& [handle, transfer] : transfers_) {
    if (transfer->exchange->reply.status < 200) {
      transfer->note_status();
    }
  }
  while (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) {
    const CURLcode result = done->data.result;
    const std::unique_ptr<Transfer> transfer =
        std::move(transfers_.extract(done->easy_handle).mapped());
    Exchange& exchange = *transfer->exchange;
    curl_off_t seconds = 0;
    curl_easy_getinfo(transfer->handle.get(), CURLINFO_RETRY_AFTER, &seconds);
    exchange.done = true;
    exchange.retry_after = std::chrono::seconds{std::clamp<curl_off_t>(seconds, 0, 30)};
    if (result != CURLE_OK) {
      exchange.reply = {
          0, transfer->cause.front() != '\0' ? transfer->cause.data() : curl_easy_strerror(result)};
    }
  }
}

std::string escaped(const std::string& value) {
  const std::unique_ptr<char, decltype(&curl_free)> text{
      curl_easy_escape(nullptr, value.c_str(), static_cast<int>(value.size())), &curl_free};
  return text.get();
}

}  // namespace weir::kubernetes
