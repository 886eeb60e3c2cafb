// The clock on which silence counts. It runs only while both inputs are caught up, since a report
// may be waiting in either.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/model/tick.hpp"

namespace weir {

class Attention {
 public:
  /// Standing still for this long is an outage, after which agents need time to reconnect.
  static constexpr Duration outage = std::chrono::seconds{5};

  void advance(const Tick& tick);
  /// Brings a tick about no later than when this clock reaches `due`.
  void wake_at(EngineTime due, Wakeup& wakeup) const;

  [[nodiscard]] EngineTime now() const { return now_; }
  /// The end of the last outage or take-over. No silence is older than this.
  [[nodiscard]] EngineTime resumed() const { return resumed_; }

  WEIR_FIELDS(last_, epoch_, now_, resumed_, stalled_, metrics_behind_)

 private:
  Moment last_;
  std::uint64_t epoch_ = 0;
  EngineTime now_;
  EngineTime resumed_;
  Duration stalled_{};
  bool metrics_behind_ = false;
};

}  // namespace weir
