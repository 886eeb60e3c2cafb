// A clock that runs only while its input is caught up, so that an outage times nothing out.
#pragma once

#include <optional>

#include "core/model/units.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// Time since the input was last seen to be complete counts on trust, and is taken back if the
/// input turns out to have been cut off. Only what a tick has used can never be taken back.
class InputClock {
 public:
  explicit InputClock(EngineTime start = {}) : now_(start), confirmed_(start) {}

  /// `steady` must have been read before `progress`.
  void advance(Duration steady, const Progress& progress);

  /// The time for a tick. Never less than it was the time before.
  EngineTime take();

  /// Whether the input has been read up to this time, so that silence until then is real.
  [[nodiscard]] bool passed(std::optional<EngineTime> time) const {
    return time && *time <= confirmed_;
  }

  [[nodiscard]] bool running() const { return running_at_.has_value(); }

 private:
  EngineTime now_;
  EngineTime confirmed_;
  EngineTime taken_;
  std::optional<Duration> running_at_;  // The steady time of `now_`, while caught up.
};

}  // namespace weir
