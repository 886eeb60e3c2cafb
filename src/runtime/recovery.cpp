#include "runtime/recovery.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "core/fleet/image.hpp"

namespace weir {

Replica::Replica(JournalLog& log, unsigned threads) : history_(log), engine_(threads) {
  if (auto snapshot = history_.open([](const Checkpoint&) { return true; })) {
    end_ = {snapshot->tick, snapshot->epoch, snapshot->now, std::move(snapshot->policy),
            std::move(snapshot->positions)};
    engine_.load(std::move(*snapshot->image));
  }
}

void Replica::follow() {
  std::optional<JournalEntry> entry = history_.next();
  if (!entry) {
    return;
  }
  end_.tick = entry->tick.number;
  end_.epoch = entry->tick.epoch;
  end_.now = entry->tick.now;
  end_.positions = std::move(entry->positions);
  if (entry->tick.policy) {
    end_.policy = *entry->tick.policy;
  }
  engine_.restore(std::make_shared<const Tick>(std::move(entry->tick)), std::move(entry->effects));
}

void Replica::catch_up(std::int64_t position, const std::stop_token& stop) {
  while (!history_.reached(position)) {
    if (stop.stop_requested()) {
      throw Interrupted{};
    }
    follow();
  }
}

}  // namespace weir
