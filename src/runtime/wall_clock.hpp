// The wall time of ticks: the system's, but proof against its jumps.
#pragma once

#include <optional>

#include "core/model/units.hpp"

namespace weir {

/// A jump of the system's clock is put on trial, and time goes on as if it had not happened. It is
/// believed once it has stood for `trial` with no input stamped by the old time. Time never runs
/// backwards: where it is ahead of the clock that it believes, it runs a tenth slow until they
/// meet.
class WallClock {
 public:
  /// A smaller step is believed at once.
  static constexpr Duration largest_step = std::chrono::seconds{2};
  static constexpr Duration trial = std::chrono::minutes{10};

  /// Logs a jump, and its outcome.
  void advance(WallTime system, Duration steady);
  /// For the time at which a journal leaves off.
  void raise_to(WallTime time);

  [[nodiscard]] WallTime now() const { return now_; }

  /// The time of an input's stamp, so that it keeps its age. The sender's clock may or may not have
  /// jumped with the system's: the stamp is read by whichever of the two it is nearer to.
  WallTime translate(WallTime stamp);

 private:
  WallTime now_;
  std::optional<Duration> steady_;
  WallTime system_;
  WallTime believed_;  // The same as `system_`, but during a trial.
  std::optional<Duration> trial_since_;
};

}  // namespace weir
