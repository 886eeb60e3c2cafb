#include "runtime/snapshot_plan.hpp"

#include <algorithm>
#include <utility>

namespace weir {

SnapshotPlan::SnapshotPlan(std::vector<Checkpoint> earlier) : checkpoints_(std::move(earlier)) {}

void SnapshotPlan::note_tick(WallTime time, std::size_t bytes) {
  since_ = since_.value_or(time);
  tick_bytes_ += bytes;
}

void SnapshotPlan::note_snapshot(const Checkpoint& checkpoint, std::size_t bytes) {
  checkpoints_.push_back(checkpoint);
  base_ = checkpoint.position;
  since_ = checkpoint.time;
  snapshot_bytes_ = bytes;
  tick_bytes_ = 0;
  urgent_ = false;
}

void SnapshotPlan::forget_before(std::int64_t position) {
  std::erase_if(checkpoints_, [&](const Checkpoint& each) { return each.position < position; });
}

bool SnapshotPlan::due(WallTime now, const JournalConfig& config) const {
  return urgent_ || now - since_.value_or(now) >= config.snapshot_interval ||
         tick_bytes_ > std::max(least_bytes, growth * snapshot_bytes_);
}

std::optional<std::int64_t> SnapshotPlan::trim_point(WallTime now,
                                                     const JournalConfig& config) const {
  std::optional<std::int64_t> point;
  for (const Checkpoint& each : checkpoints_) {
    if (now - each.time >= config.retention) {
      point = each.position;
    }
  }
  return point;
}

}  // namespace weir
