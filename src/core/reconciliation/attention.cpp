#include "core/reconciliation/attention.hpp"

#include <algorithm>
#include <utility>

namespace weir {

void Attention::advance(const Tick& tick) {
  const Moment last = std::exchange(last_, tick.now);
  const Duration on_events = tick.now.engine - last.engine;
  const Duration on_metrics = tick.now.metrics - last.metrics;
  const Duration heard = std::min(on_events, on_metrics);
  now_ += heard;
  metrics_behind_ = on_metrics < on_events;

  // An outage of one topic is spread over the ticks that the other brings about.
  const Duration missed = std::max(tick.now.wall - last.wall - heard, Duration{});
  stalled_ = missed >= heard ? stalled_ + missed : missed;
  if (std::exchange(epoch_, tick.epoch) != tick.epoch || stalled_ >= outage) {
    resumed_ = now_;
    stalled_ = {};
  }
}

/// Waiting on the clock that still runs would tick again and again while the other stands.
void Attention::wake_at(EngineTime due, Wakeup& wakeup) const {
  std::optional<EngineTime>& timer = metrics_behind_ ? wakeup.metrics : wakeup.engine;
  const EngineTime then =
      (metrics_behind_ ? last_.metrics : last_.engine) + std::max(due - now_, Duration{});
  timer = std::min(timer.value_or(then), then);
}

}  // namespace weir
