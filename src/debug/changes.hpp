// Pairs the decisions of two courses of events, and counts how they differ.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/model/tick.hpp"
#include "debug/tape.hpp"
#include "debug/trail.hpp"

namespace weir::debug {

/// A task's first place in one course is paired with its first in the other, and so on; likewise
/// for each other kind. Repeats, the later steps of a migration and reasons for waiting are left
/// out.
class Changes {
 public:
  enum class Side : std::uint8_t { recorded, what_if };
  enum class Kind : std::uint8_t { place, release, migration, abort, drop };
  enum class Verdict : std::uint8_t { same, elsewhere, earlier, later, gone, added };
  static constexpr std::size_t kinds = 5;
  static constexpr std::size_t verdicts = 6;
  /// All are counted, and the earliest this many are listed.
  static constexpr std::size_t most_listed = 1000;

  struct Brief {
    DecisionId id;
    WallTime time;
    std::string where;  // "n1 (gpu0)".
    std::string message;
  };
  struct Change {
    JobKey job;
    std::int32_t task = 0;
    Kind kind = Kind::place;
    Verdict verdict = Verdict::same;
    std::optional<Brief> recorded;
    std::optional<Brief> what_if;
  };

  explicit Changes(std::optional<JobFilter> job) : job_(std::move(job)) {}

  void note(Side side, TickStamp tick, const std::vector<Decision>& decisions);
  /// A submit that was admitted, and would not be.
  void note(const RefusedEvent& refused);
  /// What is still unpaired is gone, or added.
  void close(const Span& span);

  [[nodiscard]] std::int64_t count(Kind kind, Verdict verdict) const {
    return counts_.at(static_cast<std::size_t>(kind)).at(static_cast<std::size_t>(verdict));
  }
  [[nodiscard]] std::int64_t changed() const;
  [[nodiscard]] const std::multimap<WallTime, Change>& listed() const { return listed_; }
  [[nodiscard]] std::int64_t refusals() const { return refusals_; }
  [[nodiscard]] const RefusedEvent& first_refusal() const { return first_refusal_; }
  [[nodiscard]] const std::optional<JobFilter>& job() const { return job_; }
  [[nodiscard]] const Span& span() const { return span_; }

 private:
  using Key = std::tuple<JobKey, std::int32_t, Kind>;
  struct Unpaired {
    Side side = Side::recorded;
    std::list<Brief> briefs;
  };

  void pair_up(Side side, const Key& key, Brief brief);
  void judge(const Key& key, Side side, Brief brief, std::optional<Brief> other);

  std::optional<JobFilter> job_;
  std::map<Key, Unpaired> unpaired_;
  std::array<std::array<std::int64_t, verdicts>, kinds> counts_{};
  std::multimap<WallTime, Change> listed_;
  std::int64_t refusals_ = 0;
  RefusedEvent first_refusal_;
  Span span_;
};

// Neither ends in a line break.
std::string changes_text(const Changes& changes);
std::string changes_json(const Changes& changes);

}  // namespace weir::debug
