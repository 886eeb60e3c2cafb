// Prometheus endpoints as a feed. One thread scrapes many at once, so a slow one holds up no other.
#include <absl/strings/ascii.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <map>

#include "connectors/file/input_file.hpp"
#include "connectors/system/clock.hpp"
#include "connectors/telemetry/feed.hpp"
#include "core/model/limits.hpp"
#include "telemetry/point.hpp"

namespace weir::telemetry {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t most_at_once = 256;
constexpr milliseconds longest_wait{250};
/// A scrape may last for its interval, and for at least this long.
constexpr milliseconds least_patience{2000};
constexpr long status_ok = 200;

struct Scrape {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), &curl_easy_cleanup};
  std::size_t target = 0;
  Duration due{};
  Message message;
  std::array<char, CURL_ERROR_SIZE> cause{};

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    std::string& body = static_cast<Scrape*>(self)->message.record.bytes;
    return body.append(bytes, count).size() > message_bytes ? 0 : count;
  }
};

class Scraper final : public Feed {
 public:
  Scraper(const TelemetrySource& source, std::optional<Duration> trial)
      : source_(source), trial_(trial), turns_(source.targets.size()) {
    const auto count = std::ssize(source.targets);
    for (std::ptrdiff_t target = 0; target < count; ++target) {
      due_.emplace(clock_.steady() + (trial ? Duration{} : source.interval * target / count),
                   target);
    }
  }

  ~Scraper() override {
    for (const auto& [handle, scrape] : running_) {
      curl_multi_remove_handle(multi_.get(), handle);
    }
  }

  std::optional<Message> next(bool wait) override {
    if (std::optional<Message> message = finished()) {
      return message;
    }
    if (wait) {
      const Duration until_due = due_.empty() || running_.size() >= most_at_once
                                     ? longest_wait
                                     : due_.begin()->first - clock_.steady();
      const auto pause =
          std::clamp(std::chrono::ceil<milliseconds>(until_due), milliseconds{}, longest_wait);
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(pause.count()), nullptr);
    }
    while (!due_.empty() && due_.begin()->first <= clock_.steady() &&
           running_.size() < most_at_once) {
      const auto turn = due_.extract(due_.begin());
      try {
        start(turn.mapped(), turn.key());
      } catch (const InputError& error) {
        plan_next(turn.mapped(), turn.key());
        return Message{{.fault = error.what()}};
      }
    }
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    return finished();
  }

 private:
  void plan_next(std::size_t target, Duration last) {
    if (!trial_ || ++turns_[target] < 2) {
      due_.emplace(std::max(last + trial_.value_or(source_.interval), clock_.steady()), target);
    }
  }

  /// Like Prometheus, it dates the values by the start of the scrape.
  void start(std::size_t target, Duration due) {
    const auto& [url, node] = source_.targets[target];
    auto scrape = std::make_unique<Scrape>();
    scrape->target = target;
    scrape->due = due;
    scrape->message = {
        {.origin = {shown_url(url), Origin::scraped, ++scrapes_}, .timestamp = clock_.wall()},
        node};
    CURL* handle = scrape->handle.get();
    const auto set = [&](CURLoption option, auto value) {
      curl_easy_setopt(handle, option, value);
    };
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_NOPROXY, "*");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, scrape->cause.data());
    set(CURLOPT_WRITEFUNCTION, &Scrape::receive);
    set(CURLOPT_WRITEDATA, scrape.get());
    set(CURLOPT_TIMEOUT_MS,
        static_cast<long>(
            std::max(std::chrono::ceil<milliseconds>(source_.interval), least_patience).count()));
    if (!source_.ca_file.empty()) {
      set(CURLOPT_CAINFO, source_.ca_file.c_str());
    }
    // It is read each time, since such tokens are rotated.
    if (!source_.token_file.empty()) {
      std::string token = InputFile{source_.token_file}.read_all(limits::spec_bytes);
      absl::StripAsciiWhitespace(&token);
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, token.substr(0, token.find_first_of("\r\n")).c_str());
    }
    curl_multi_add_handle(multi_.get(), handle);
    running_.emplace(handle, std::move(scrape));
  }

  std::optional<Message> finished() {
    int left = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &left);
    if (done == nullptr) {
      return std::nullopt;
    }
    const CURLcode result = done->data.result;
    const std::unique_ptr<Scrape> scrape = std::move(running_.extract(done->easy_handle).mapped());
    curl_multi_remove_handle(multi_.get(), scrape->handle.get());
    plan_next(scrape->target, scrape->due);

    long status = 0;
    curl_easy_getinfo(scrape->handle.get(), CURLINFO_RESPONSE_CODE, &status);
    Record& record = scrape->message.record;
    if (result != CURLE_OK || status != status_ok) {
      const std::string cause = record.bytes.size() > message_bytes
                                    ? fmt::format("the answer is over {} bytes", message_bytes)
                                : result == CURLE_OK
                                    ? fmt::format("it answers with HTTP status {}", status)
                                : scrape->cause.front() != '\0' ? scrape->cause.data()
                                                                : curl_easy_strerror(result);
      record.fault = fmt::format("cannot scrape {}: {}", record.origin.topic, cause);
    }
    return std::move(scrape->message);
  }

  TelemetrySource source_;
  std::optional<Duration> trial_;
  std::vector<int> turns_;  // Of a trial, by target.
  SystemClock clock_{{}};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(),
                                                               &curl_multi_cleanup};
  std::multimap<Duration, std::size_t> due_;  // The targets that are not being scraped.
  std::map<CURL*, std::unique_ptr<Scrape>> running_;
  std::int64_t scrapes_ = 0;
};

}  // namespace

std::unique_ptr<Feed> open_scraper(const TelemetrySource& source) {
  return std::make_unique<Scraper>(source, std::nullopt);
}

std::unique_ptr<Feed> open_trial_scraper(const TelemetrySource& source, Duration apart) {
  return std::make_unique<Scraper>(source, apart);
}

}  // namespace weir::telemetry
