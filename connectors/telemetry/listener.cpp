#include "connectors/telemetry/listener.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "codec/text.hpp"
#include "connectors/system/clock.hpp"
#include "core/model/limits.hpp"
#include "runtime/intake.hpp"
#include "runtime/log.hpp"

namespace weir::telemetry {
namespace {

using namespace std::chrono_literals;

/// Enough for two values of each counter, so that a new owner has rates at once.
constexpr Duration look_back = 2min;

constexpr Duration tally_interval = 1s;
/// A lasting mismatch is logged this rarely.
constexpr Duration warning_interval = 10min;
constexpr std::size_t most_waiting = 10'000;
constexpr int messages_per_round = 1'000;
constexpr std::size_t examples_logged = 3;

/// The others are what any healthy source has.
bool needs_attention(Fate fate) {
  using enum Fate;
  return fate == no_host || fate == unknown_host || fate == unknown_card ||
         fate == from_the_future || fate == saturated || fate == above_line_speed ||
         fate == old_fault || fate == too_many_series;
}

}  // namespace

class Listener::Worker {
 public:
  Worker(Listener& listener, const TelemetrySource& source, const std::stop_token& stop)
      : listener_(listener),
        source_(source),
        stop_(stop),
        clock_(stop),
        translator_(source, clock_.wall(), examples_logged) {}

  /// No source's failure ends the shard.
  void run() {
    while (!stop_.stop_requested()) {
      try {
        const auto feed = source_.topic.empty() ? open_scraper(source_)
                                                : open_topic(listener_.config_.kafka, source_.topic,
                                                             look_back, stop_);
        while (!stop_.stop_requested()) {
          round(*feed);
        }
      } catch (const Interrupted&) {
        return;
      } catch (const std::exception& error) {
        log(Severity::error, fmt::format("telemetry: {}; trying again", error.what()));
        clock_.sleep(LogThrottle::interval);
      }
    }
  }

 private:
  void round(Feed& feed) {
    for (int count = 0; count < messages_per_round && !stop_.stop_requested(); ++count) {
      const std::optional<Message> message = feed.next(count == 0);
      if (!message) {
        break;
      }
      take(*message);
    }
    const Duration now = clock_.steady();
    if (now >= next_review_) {
      next_review_ = now + review_interval;
      translator_.review(clock_.wall());
      const auto current = hold_atlas();
    }
    for (Event& sample : translator_.samples()) {
      listener_.offer(
          {.origin = origin_, .event = std::make_shared<const Event>(std::move(sample))}, stop_);
    }
    if (now >= next_tally_) {
      next_tally_ = now + tally_interval;
      account(now);
    }
  }

  void take(const Message& message) {
    const Record& record = message.record;
    if (!record.fault.empty()) {
      note("source_failed", 1);
      if (failures_.allows(clock_.steady())) {
        log(Severity::warning, fmt::format("telemetry: {}; still trying", record.fault));
      }
      return;
    }
    origin_ = record.origin;
    const Parsed parsed = translator_.read(record.bytes, to_text(record.origin));
    if (parsed.faults > 0 && rejects_.allows(clock_.steady())) {
      listener_.offer({.origin = origin_, .fault = parsed.first_fault}, stop_);
    }
    const auto current = hold_atlas();
    translator_.take(parsed, message.envelope(clock_.wall()), &listener_.atlas_, clock_.wall());
  }

  /// Brings it up to date first.
  std::unique_lock<std::mutex> hold_atlas() {
    std::unique_lock held{listener_.atlas_mutex_};
    std::unique_lock lock{listener_.mutex_};
    const std::vector<Change> changes = std::exchange(listener_.changes_, {});
    lock.unlock();
    for (const Change& change : changes) {
      listener_.atlas_.follow(change);
    }
    return held;
  }

  void account(Duration now) {
    for (const auto& [fate, entry] : translator_.tally().entries()) {
      note(text_for(fate).name, entry.count);
      if (needs_attention(fate) && now >= next_warning_[fate]) {
        next_warning_[fate] = now + warning_interval;
        log(Severity::warning,
            fmt::format("telemetry from {}: ignored {}: {}", origin_.topic,
                        fmt::join(entry.examples | std::views::keys, ", "), text_for(fate).reason));
      }
    }
    translator_.tally().clear();
  }

  void note(std::string_view outcome, std::uint64_t points) const {
    if (listener_.audience_ != nullptr) {
      listener_.audience_->note_telemetry(outcome, points);
    }
  }

  Listener& listener_;
  const TelemetrySource& source_;
  std::stop_token stop_;
  SystemClock clock_;
  Translator translator_;
  Origin origin_;  // Of the last message.
  Duration next_review_{};
  Duration next_tally_{};
  std::map<Fate, Duration> next_warning_;
  LogThrottle failures_;
  LogThrottle rejects_;
};

void Listener::begin(const FleetLedger& fleet, std::function<void()> wake) {
  atlas_ = Atlas{fleet};
  wake_ = std::move(wake);
}

void Listener::follow(const std::vector<Effect>& effects) {
  const std::scoped_lock lock{mutex_};
  for (const Effect& effect : effects) {
    if (Atlas::concerns(effect.change)) {
      changes_.push_back(effect.change);
    }
  }
}

void Listener::listen() {
  for (const TelemetrySource& source : config_.telemetry | std::views::drop(threads_.size())) {
    threads_.emplace_back([this, &source](const std::stop_token& stop) {
      const LogSubject subject{config_.kafka.prefix};
      Worker{*this, source, stop}.run();
    });
  }
}

void Listener::offer(Record record, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  if (room_.wait(lock, stop, [&] { return records_.size() < most_waiting; })) {
    records_.push_back(std::move(record));
    lock.unlock();
    wake_();
  }
}

std::optional<Record> Listener::next() {
  const std::scoped_lock lock{mutex_};
  if (records_.empty()) {
    return std::nullopt;
  }
  Record record = std::move(records_.front());
  records_.pop_front();
  room_.notify_all();
  return record;
}

void Listener::end() {
  for (std::jthread& thread : threads_) {
    thread.request_stop();
  }
  threads_.clear();
  records_.clear();
  changes_.clear();
  atlas_ = {};
}

}  // namespace weir::telemetry
