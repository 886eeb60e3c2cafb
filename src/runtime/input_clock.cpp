#include "runtime/input_clock.hpp"

#include <algorithm>

namespace weir {

void InputClock::advance(Duration steady, const Progress& progress) {
  const Duration lag =
      progress.read_until ? std::max(steady - *progress.read_until, Duration{}) : Duration::max();
  const bool caught_up = lag <= tolerated_lag;
  if (caught_up && running_at_ && progress.unbroken_since <= *running_at_) {
    now_ += steady - *running_at_;
    confirmed_ = std::max(confirmed_, now_ - lag);
  } else {
    now_ = std::max(confirmed_, taken_);
  }
  running_at_ = caught_up ? std::optional{steady} : std::nullopt;
}

EngineTime InputClock::take() {
  taken_ = now_;
  return now_;
}

}  // namespace weir
