#include "runtime/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/log.hpp"

namespace weir {
namespace {

constexpr int slowdown = 10;
/// Below this a stamp is left exactly as it is, so that equal stamps stay equal.
constexpr Duration negligible_shift = std::chrono::milliseconds{100};

}  // namespace

void WallClock::advance(WallTime system, Duration steady) {
  const Duration elapsed = steady - steady_.value_or(steady);
  believed_ = steady_ ? believed_ + elapsed : system;
  steady_ = steady;
  system_ = system;

  const Duration jump = system - believed_;
  if (std::chrono::abs(jump) <= largest_step) {
    if (trial_since_) {
      log(Severity::info, "the system's clock is back where it was expected");
    }
    believed_ = system;
    trial_since_.reset();
  } else if (!trial_since_) {
    log(Severity::warning,
        fmt::format("the system's clock jumped {} by {}; Weir keeps to the old time until the new "
                    "one has stood for {} and no input contradicts it",
                    jump > Duration{} ? "ahead" : "back",
                    to_text(std::chrono::round<std::chrono::seconds>(std::chrono::abs(jump))),
                    to_text(trial)));
    trial_since_ = steady;
  } else if (steady - *trial_since_ >= trial) {
    log(Severity::info, "following the system's clock again, after its jump");
    believed_ = system;
    trial_since_.reset();
  }

  // Only a clock that is well ahead needs to keep moving: the next moments cure a smaller lead.
  const bool far_ahead = now_ - believed_ > negligible_shift;
  now_ = std::max(believed_, far_ahead ? now_ + elapsed - (elapsed / slowdown) : now_);
}

void WallClock::raise_to(WallTime time) {
  now_ = std::max(now_, time);
}

WallTime WallClock::translate(WallTime stamp) {
  const bool by_old_time = std::chrono::abs(stamp - believed_) < std::chrono::abs(stamp - system_);
  if (by_old_time) {
    trial_since_ = steady_;
  }
  const Duration shift = now_ - (by_old_time ? believed_ : system_);
  return std::chrono::abs(shift) <= negligible_shift ? stamp : std::max(stamp + shift, WallTime{});
}

}  // namespace weir
