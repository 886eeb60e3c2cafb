#include "runtime/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/log.hpp"

namespace weir {
namespace {

/// In positions. Each further probe for the last record reaches twice as far back.
constexpr std::int64_t first_probe = 16;

constexpr std::string_view advice =
    "put the journal back from a copy, or begin a new shard with another kafka.prefix or "
    "standalone.directory and register the nodes and jobs again";

/// Its message has the place and the advice already.
class Unrestorable : public JournalError {
 public:
  Unrestorable(const std::string& place, std::string cause)
      : JournalError(fmt::format("cannot restore from {}: {}; {}", place, cause, advice)),
        cause_(std::move(cause)) {}

  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

/// Runs a step of the codec, and adds the place to what it throws.
template <typename Call>
auto at_place(const JournalLog& journal, std::int64_t position, Call call) {
  try {
    return call();
  } catch (const NewerFormat& newer) {
    throw NewerFormat(
        fmt::format("cannot restore from {}: {}", journal.describe(position), newer.what()));
  } catch (const JournalError& error) {
    throw Unrestorable(journal.describe(position), error.what());
  }
}

}  // namespace

std::optional<Snapshot> History::open(const std::function<bool(const Checkpoint&)>& early_enough) {
  extent_ = log_.extent();
  std::optional<std::int64_t> base = base_before(extent_.end);
  if (!base && moved_) {
    base = extent_.first;
  }
  if (!base) {
    if (extent_.first > 0) {
      fail(extent_.first, "the journal has been emptied: all that it held is gone");
    }
    log_.seek(0);
    return std::nullopt;
  }
  std::optional<Snapshot> latest = start_at_or_before(*base);
  if (!latest || early_enough(snapshots_.checkpoints().back())) {
    return latest;
  }
  latest.reset();
  const std::vector<Checkpoint> checkpoints = snapshots_.checkpoints();
  for (const Checkpoint& checkpoint : checkpoints | std::views::reverse) {
    if (early_enough(checkpoint)) {
      return start_at_or_before(checkpoint.position);
    }
  }
  return start_earliest(checkpoints);
}

/// What the last record with a plausible label says. Whatever else is there is met on the way on.
std::optional<std::int64_t> History::base_before(std::int64_t end) {
  std::optional<std::int64_t> base;
  for (std::int64_t reach = first_probe; !base && end > extent_.first; reach *= 2) {
    const std::int64_t from = std::max(extent_.first, end - reach);
    for (log_.seek(from); log_.position() < end;) {
      const std::optional<JournalRecord> record = log_.read();
      if (!record || record->position >= end) {
        continue;
      }
      try {
        const ItemLabel label =
            at_place(log_, record->position, [&] { return label_of(record->bytes); });
        if (label.base >= 0 && label.base <= record->position) {
          base = label.base;
        }
        moved_ |= label.base > record->position;
      } catch (const Unrestorable&) {
        continue;
      }
    }
    end = from;
  }
  return base;
}

JournalItem History::first_item(std::int64_t from) {
  JournalReader reader;
  for (log_.seek(from); log_.position() < extent_.end;) {
    if (const std::optional<JournalRecord> record = log_.read()) {
      auto item = at_place(log_, record->position, [&] { return reader.read(record->bytes); });
      if (item) {
        return std::move(*item);
      }
    }
  }
  fail(extent_.end, "the journal ends in the middle of its first tick or snapshot");
}

std::optional<Snapshot> History::start_at(std::int64_t base) {
  if (base < extent_.first) {
    fail(extent_.first,
         fmt::format("the beginning of the journal is gone: a restore needs it from {}. Nothing "
                     "but Weir may delete from the journal",
                     log_.describe(base)));
  }
  const JournalItem item = first_item(base);
  snapshots_ = {};
  tick_ = 0;
  epoch_ = 0;
  base_ = base;
  if (item.label.kind == ItemKind::entry) {
    first_entry_ = follow_with(item, base);
    return std::nullopt;
  }
  Snapshot snapshot = at_place(log_, base, [&] { return decode_snapshot(item); });
  tick_ = snapshot.tick;
  epoch_ = snapshot.epoch;
  time_ = snapshot.now.wall;
  const bool in_place = snapshot.position == base;
  snapshots_ = in_place ? SnapshotPlan{snapshot.earlier} : SnapshotPlan{};
  snapshots_.forget_before(extent_.first);
  snapshots_.note_snapshot({tick_, time_, base}, item.payload.size());
  if (!in_place) {
    snapshots_.note_loss();
  }
  item_end_ = base;
  return snapshot;
}

std::optional<Snapshot> History::start_at_or_before(std::int64_t base) {
  for (bool fell_back = false;; fell_back = true) {
    try {
      std::optional<Snapshot> snapshot = start_at(base);
      if (fell_back) {
        snapshots_.note_loss();
      }
      return snapshot;
    } catch (const Unrestorable& fault) {
      std::optional<std::int64_t> earlier = base_before(base);
      if (!earlier || *earlier < extent_.first) {
        if (base <= extent_.first || !begins_with_snapshot()) {
          throw;
        }
        earlier = extent_.first;
      }
      log(Severity::warning,
          fmt::format("the snapshot at {} cannot be used: {}; restoring from an earlier point",
                      log_.describe(base), fault.cause()));
      unusable_.push_back(std::exchange(base, *earlier));
    }
  }
}

/// As a trimmed journal does, wherever a copy has put it.
bool History::begins_with_snapshot() {
  try {
    return first_item(extent_.first).label.kind == ItemKind::snapshot;
  } catch (const Unrestorable&) {
    return false;
  }
}

std::optional<Snapshot> History::start_earliest(const std::vector<Checkpoint>& checkpoints) {
  if (extent_.first == 0) {
    return start_at(0);
  }
  for (std::size_t index = 0; index + 1 < checkpoints.size(); ++index) {
    try {
      return start_at(checkpoints[index].position);
    } catch (const Unrestorable& fault) {
      log(Severity::warning,
          fmt::format("the snapshot at {} cannot be used: {}; starting from a later one",
                      log_.describe(checkpoints[index].position), fault.cause()));
    }
  }
  return start_at(checkpoints.back().position);
}

std::optional<JournalEntry> History::next() {
  if (first_entry_) {
    return std::exchange(first_entry_, std::nullopt);
  }
  while (const std::optional<JournalRecord> record = log_.read()) {
    const std::optional<JournalItem> item = assemble(*record);
    if (item && item->label.kind == ItemKind::entry) {
      return follow_with(*item, record->position);
    }
    if (item) {
      pass_snapshot(*item, record->position);
    }
    if (!reader_.incomplete()) {
      break;  // The caller may have all that it wants, and would otherwise wait for more.
    }
  }
  return std::nullopt;
}

void History::pass_snapshot(const JournalItem& item, std::int64_t position) {
  if (item.label.tick != tick_) {
    fail(position, fmt::format("the journal holds a snapshot of tick {} where tick {} belongs",
                               item.label.tick, tick_ + 1));
  }
  const bool in_place = item.label.base >= item_end_ && item.label.base <= position;
  if (in_place && std::ranges::count(unusable_, item.label.base) == 0) {
    snapshots_.note_snapshot({tick_, time_, item.label.base}, item.payload.size());
  }
}

/// A snapshot only repeats what the ticks before it say, so one that is damaged is passed over.
std::optional<JournalItem> History::assemble(const JournalRecord& record) {
  bool of_snapshot = reader_.incomplete() && assembling_ == ItemKind::snapshot;
  bool labelled = false;
  try {
    const ItemLabel label = at_place(log_, record.position, [&] { return label_of(record.bytes); });
    labelled = true;
    if (of_snapshot && label.kind == ItemKind::entry) {
      lose_snapshot(record.position, "its last chunks are missing");
    }
    of_snapshot = label.kind == ItemKind::snapshot && label.tick == tick_ &&
                  (of_snapshot || !reader_.incomplete());
    if (of_snapshot && damage_) {
      lose_snapshot(damage_->position, damage_->cause);
    }
    if (of_snapshot && snapshot_lost_) {
      return std::nullopt;
    }
    assembling_ = label.kind;
    return at_place(log_, record.position, [&] { return reader_.read(record.bytes); });
  } catch (const Unrestorable& fault) {
    if (of_snapshot) {
      lose_snapshot(record.position, fault.cause());
    } else if (reader_.incomplete() || (labelled && assembling_ == ItemKind::entry)) {
      throw;
    } else if (!damage_) {
      damage_ = {record.position, fault.cause()};
    }
    return std::nullopt;
  }
}

void History::lose_snapshot(std::int64_t position, const std::string& cause) {
  if (!std::exchange(snapshot_lost_, true)) {
    log(Severity::warning, fmt::format("passing over the damaged snapshot of tick {}, at {}: {}",
                                       tick_, log_.describe(position), cause));
  }
  reader_ = {};
  damage_.reset();
  snapshots_.note_loss();
}

JournalEntry History::follow_with(const JournalItem& item, std::int64_t position) {
  const bool in_turn = item.label.tick == tick_ + 1;
  if (damage_) {
    // A new base shows that a snapshot lay between the two ticks.
    if (!in_turn || item.label.base == base_) {
      fail(damage_->position, damage_->cause);
    }
    lose_snapshot(damage_->position, damage_->cause);
  }
  if (!in_turn) {
    fail(position, fmt::format("the journal holds tick {} where tick {} belongs", item.label.tick,
                               tick_ + 1));
  }
  JournalEntry entry = at_place(log_, position, [&] { return decode_journal_entry(item); });
  if (entry.tick.epoch < epoch_) {
    fail(position, fmt::format("tick {} of the journal has epoch {}, after epoch {}",
                               entry.tick.number, entry.tick.epoch, epoch_));
  }
  tick_ = entry.tick.number;
  epoch_ = entry.tick.epoch;
  time_ = entry.tick.now.wall;
  base_ = item.label.base;
  item_end_ = position + 1;
  snapshot_lost_ = false;
  snapshots_.note_tick(time_, item.payload.size());
  return entry;
}

bool History::reached(std::int64_t position) const {
  if (first_entry_ || log_.position() < position) {
    return false;
  }
  if (damage_) {
    fail(damage_->position, damage_->cause);
  }
  return true;
}

void History::require_whole() const {
  if (reader_.incomplete() && assembling_ == ItemKind::entry) {
    fail(log_.position(), fmt::format("the journal ends in the middle of tick {}", tick_ + 1));
  }
}

void History::fail(std::int64_t position, const std::string& cause) const {
  throw Unrestorable(log_.describe(position), cause);
}

}  // namespace weir
