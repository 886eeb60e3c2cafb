// Reads a journal as ticks, from the snapshot that lies nearest to where they are wanted.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "codec/snapshot_codec.hpp"
#include "runtime/ports.hpp"
#include "runtime/snapshot_plan.hpp"

namespace weir {

/// Any call may throw JournalError, which names the place, the fault and what to do about it.
class History {
 public:
  explicit History(JournalLog& log) : log_(log) {}

  /// Finds the latest snapshot for which `early_enough` holds, or else the earliest point from
  /// which the journal is whole. Returns none if that is tick 1. Call it once, before `next`.
  std::optional<Snapshot> open(const std::function<bool(const Checkpoint&)>& early_enough);

  /// The next tick, if it comes within one read's wait. Later snapshots are checked and passed
  /// over.
  std::optional<JournalEntry> next();
  /// Whether every tick before this position has been handed out.
  [[nodiscard]] bool reached(std::int64_t position) const;
  /// For the end of the journal, which no item may straddle.
  void require_whole() const;

  /// For one who follows for long, after a trim.
  void forget_before(std::int64_t position) { snapshots_.forget_before(position); }
  /// The sound snapshots so far, and what has followed the latest.
  [[nodiscard]] const SnapshotPlan& snapshots() const { return snapshots_; }

 private:
  /// A record that cannot be read. It is harmless only if it proves to be part of a snapshot.
  struct Damage {
    std::int64_t position = 0;
    std::string cause;
  };

  std::optional<std::int64_t> base_before(std::int64_t end);
  std::optional<Snapshot> start_at(std::int64_t base);
  std::optional<Snapshot> start_at_or_before(std::int64_t base);
  std::optional<Snapshot> start_earliest(const std::vector<Checkpoint>& checkpoints);
  bool begins_with_snapshot();
  JournalItem first_item(std::int64_t from);

  std::optional<JournalItem> assemble(const JournalRecord& record);
  void pass_snapshot(const JournalItem& item, std::int64_t position);
  void lose_snapshot(std::int64_t position, const std::string& cause);
  JournalEntry follow_with(const JournalItem& item, std::int64_t position);
  [[noreturn]] void fail(std::int64_t position, const std::string& cause) const;

  JournalLog& log_;
  Extent extent_;
  JournalReader reader_;
  SnapshotPlan snapshots_;
  std::uint64_t tick_ = 0;  // The last one so far, with its epoch, time and base.
  std::uint64_t epoch_ = 0;
  WallTime time_;
  std::int64_t base_ = 0;
  std::int64_t item_end_ = 0;  // No later item begins before this position.
  bool moved_ = false;         // The labels hold other positions, as in a copy of a topic.
  std::optional<JournalEntry> first_entry_;  // Read by `open`, and not yet handed out.
  ItemKind assembling_ = ItemKind::entry;
  bool snapshot_lost_ = false;  // The one after `tick_`, whose other chunks are passed over.
  std::optional<Damage> damage_;
  std::vector<std::int64_t> unusable_;  // The positions of the snapshots that `open` gave up on.
};

}  // namespace weir
