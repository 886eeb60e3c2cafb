// In-memory ports round the real loop and the real engine, on a clock that only the test moves.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "codec/decision_codec.hpp"
#include "runtime/live_loop.hpp"
#include "tests/runtime/memory_log.hpp"

namespace weir::test {

using namespace std::chrono_literals;

inline constexpr WallTime start_of_test{std::chrono::sys_days{std::chrono::year{2026} / 1 / 5}};

/// What becomes of one commit.
enum class Fate : std::uint8_t { committed, aborted, committed_unknown_to_us, fenced };

class World : public Source, public Journal, public Clock, public Mandate, public PolicySource {
 public:
  World();

  /// Runs one process for this long.
  void run(Duration length);

  void send(std::string json, Input input = Input::events);
  /// Schedules an action for this long after now.
  void after(Duration delay, std::function<void()> action);
  /// As a SIGSTOP: time passes, and nothing looks at the broker.
  void freeze(Duration length);
  void set_reachable(bool reachable);

  [[nodiscard]] std::vector<JournalEntry> entries() const;
  [[nodiscard]] std::vector<Snapshot> snapshots() const;

  template <typename Payload>
  [[nodiscard]] std::vector<Payload> published() const {
    std::vector<Payload> result;
    for (const PublishedDecision& each : decisions) {
      if (const auto* payload = std::get_if<Payload>(&each.decision.payload)) {
        result.push_back(*payload);
      }
    }
    return result;
  }

  [[nodiscard]] WallTime wall() const override { return start_of_test + now_ + wall_error; }
  [[nodiscard]] Duration steady() const override { return now_; }
  void sleep(Duration duration) override { pass(duration); }

  void seek(const std::vector<InputPosition>& positions) override;
  std::optional<Record> next(Input input) override;
  void wait() override { pass(100ms); }
  [[nodiscard]] Progress progress(Input input) const override;
  [[nodiscard]] std::vector<InputPosition> positions() const override;

  Extent extent() override { return reader_.extent(); }
  void seek(std::int64_t position) override { reader_.seek(position); }
  std::optional<JournalRecord> read() override { return reader_.read(); }
  [[nodiscard]] std::int64_t position() const override { return reader_.position(); }
  [[nodiscard]] std::string describe(std::int64_t position) const override {
    return reader_.describe(position);
  }

  std::int64_t claim() override;
  void resign() override { claimed = false; }
  void begin() override;
  void append(std::string_view chunk) override { open_chunks_.emplace_back(chunk); }
  void publish(std::string_view key, std::string_view decision) override;
  void trim(std::int64_t before) override { shelf.trim(before); }
  std::int64_t commit(const std::vector<InputPosition>& positions) override;
  [[nodiscard]] Duration linger() const override { return longest_linger; }
  [[nodiscard]] bool disturbed() const override { return journal_disturbed; }

  [[nodiscard]] bool held() const override { return mandate; }
  void doubt() override;

  /// Of `config.policy` and `policy_fault`.
  std::shared_ptr<const Wanted> wanted() override;

  Config config;
  bool mandate = true;
  bool mandate_survives_doubt = true;
  std::optional<Reject> policy_fault;
  std::uint64_t policy_reading = 0;
  JournalLog* watched = nullptr;
  Duration wall_error{};
  Duration commit_time = 10ms;
  Duration longest_linger{};
  std::map<int, Fate> fates;  // By the number of the commit, from 1.
  bool journal_disturbed = false;
  /// Asked after the engine has stepped, so that a failure leaves its memory changed.
  std::function<bool(const Tick&)> engine_fails = [](const Tick&) { return false; };

  std::array<std::vector<Record>, 3> topics;  // The last is that of the team "ml".
  Shelf shelf;
  std::vector<PublishedDecision> decisions;
  std::vector<std::size_t> committed_chunks;  // By transaction.
  int take_overs = 0;
  int doubts = 0;
  bool claimed = false;
  /// The most records that were ever handed out and not yet committed.
  std::size_t most_in_hand = 0;

 private:
  void pass(Duration duration);

  ShelfReader reader_{shelf, [this] { pass(100ms); }};
  Duration now_{};
  std::multimap<Duration, std::function<void()>> agenda_;
  bool reachable_ = true;
  Duration last_answer_{};
  Duration unbroken_since_{};
  std::array<std::size_t, 3> read_{};
  std::size_t in_hand_ = 0;
  int commits_ = 0;
  std::vector<std::string> open_chunks_;
  std::vector<PublishedDecision> open_decisions_;
};

// Events, as JSON.
std::string node(std::string_view name, int gpus = 1);
std::string submit(std::string_view job);
std::string ping(std::string_view text);

/// For BOOST_CHECK_EXCEPTION.
inline auto saying(std::string_view words) {
  return [words](const std::exception& error) {
    return std::string_view{error.what()}.find(words) != std::string_view::npos;
  };
}

}  // namespace weir::test
