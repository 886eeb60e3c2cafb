// Turns the records of one tick into its events and its rejects.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codec/event_codec.hpp"
#include "runtime/audience.hpp"
#include "runtime/ports.hpp"
#include "runtime/rejects.hpp"
#include "runtime/wall_clock.hpp"

namespace weir {

/// A sample stamped further ahead of its tick comes from a broken clock.
inline constexpr Duration tolerated_clock_skew = std::chrono::minutes{5};

/// "topic weir.events, partition 0, offset 12", or "events.jsonl, line 7", or "post 3 with token
/// 'ci'".
std::string to_text(const Origin& origin);

/// Empty for an event about no job.
JobKey job_of(const Event& event);
/// Whether a sender that is bound to a pool may send it.
bool open_to_teams(const Event& event);

/// The pool that each team's topic is bound to, by topic.
using Scopes = std::map<std::string, std::string>;

struct Intake {
  std::vector<Event> events;         // None has a time later than the tick's.
  std::vector<std::size_t> records;  // The index of each event's record.
  /// By sender, and ordered by the index of their records. Each team has a budget of its own, as do
  /// all posts together, so that one flood does not hide the rejects of the others.
  std::map<std::string, Rejects> rejects;
  Receipts receipts;
  std::map<Origin, Reject> watched;  // The rejects of a supervisor's records.

  /// Of the record with this index. It fills in the origin.
  void reject(const Record& record, std::size_t index, Reject reject, const Scopes& scopes);
};

struct IntakeRules {
  Format format = Format::protobuf;
  bool shadow = false;
  const Scopes& scopes;
  std::function<std::size_t(const std::string& sender)> reject_budget;
  std::vector<Origin> poisoned;  // Records that make the engine fail.
};

/// The clock has been advanced to the time of the tick.
Intake take_in(const std::vector<Record>& records, const IntakeRules& rules, WallClock& clock);

/// Says what became of the input for which this record stands in. Needs `resumed_at`.
std::string describe_loss(const Record& record);

}  // namespace weir
