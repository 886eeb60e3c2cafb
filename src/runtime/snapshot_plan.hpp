// Decides when a snapshot is due, and how much of the journal may go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "codec/config.hpp"
#include "codec/snapshot_codec.hpp"

namespace weir {

/// The snapshots of one journal, and what has been written since the latest.
class SnapshotPlan {
 public:
  /// Ticks of this many bytes, and `growth` times the latest snapshot, call for a new one.
  static constexpr std::size_t least_bytes = std::size_t{16} * 1024 * 1024;
  static constexpr std::size_t growth = 4;

  SnapshotPlan() = default;
  explicit SnapshotPlan(std::vector<Checkpoint> earlier);

  void note_tick(WallTime time, std::size_t bytes);
  void note_snapshot(const Checkpoint& checkpoint, std::size_t bytes);
  /// The latest snapshot is damaged or gone, so the next one is due at once.
  void note_loss() { urgent_ = true; }
  void forget_before(std::int64_t position);

  [[nodiscard]] bool urgent() const { return urgent_; }
  /// Asked after a tick of this time.
  [[nodiscard]] bool due(WallTime now, const JournalConfig& config) const;
  /// The position of the latest snapshot that is as old as the retention. Asked when another one is
  /// about to be added, so that at least two remain.
  [[nodiscard]] std::optional<std::int64_t> trim_point(WallTime now,
                                                       const JournalConfig& config) const;

  /// Oldest first.
  [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const { return checkpoints_; }
  /// As in ItemLabel.
  [[nodiscard]] std::int64_t base() const { return base_; }

 private:
  std::vector<Checkpoint> checkpoints_;
  std::int64_t base_ = 0;
  std::optional<WallTime> since_;  // The time of the latest snapshot, or else of the first tick.
  std::size_t snapshot_bytes_ = 0;
  std::size_t tick_bytes_ = 0;
  bool urgent_ = false;
};

}  // namespace weir
