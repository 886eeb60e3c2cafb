#include "runtime/recovery.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "core/fleet/image.hpp"

namespace weir {

Replica::Replica(JournalLog& log, unsigned threads, Audience* audience)
    : history_(log), engine_(threads), audience_(audience) {
  auto snapshot = history_.open([](const Checkpoint&) { return true; });
  if (audience_ != nullptr) {
    audience_->begin(snapshot ? snapshot->image.get() : nullptr, snapshot ? snapshot->owner : "");
  }
  if (snapshot) {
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
  auto tick = std::make_shared<const Tick>(std::move(entry->tick));
  if (audience_ == nullptr) {
    engine_.restore(std::move(tick), std::move(entry->effects));
    return;
  }
  auto news = engine_.restore(tick, entry->effects);
  audience_->see(
      {std::move(tick), std::move(entry->effects), std::move(news), std::move(entry->owner)});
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
