// Reads a journal as ticks, from the snapshot that lies nearest to where they are wanted.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "codec/snapshot_codec.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// Any call may throw JournalError, which names the place, the fault and what to do about it.
class History {
 public:
  explicit History(JournalLog& log) : log_(log) {}

  /// Finds the latest snapshot for which `early_enough` holds, or else the earliest point from
  /// which the journal is whole. Returns none if that is tick 1. Call it once, before `next`.
  std::optional<Snapshot> open(const std::function<bool(const Checkpoint&)>& early_enough);

  /// The next tick, if it comes within one read's wait. Later snapshots are checked and passed over.
  std::optional<JournalEntry> next();
  /// Whether every tick before this position has been handed out.
  [[nodiscard]] bool reached(std::int64_t position) const;

 private:
  JournalLog& log_;
};

}  // namespace weir
