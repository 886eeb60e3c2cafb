#include "telemetry/series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/limits.hpp"

namespace weir::telemetry {
namespace {

using namespace std::chrono_literals;

/// Times that are cut to whole seconds make a true rate look somewhat higher.
constexpr double line_speed_tolerance = 1.5;
constexpr Duration usual_interval = 30s;
constexpr Duration shortest_life = 5s;

// DCGM's marks for "blank", "not found", "not supported" and "no permission" begin at these. Its
// 64-bit ones are past every limit.
constexpr double blank_int32 = 2147483632;
constexpr double blank_double = 140737488355328;
constexpr double blank_kinds = 4;

/// InfiniBand's 32-bit counters stop at their top, and Telegraf clips to 63 bits.
bool is_saturated(double count) {
  constexpr double top = 0x1p32 - 1;
  return count == top || count == 4 * top || count == 0x1p63 || count >= 0x1p64;
}

double highest(Signal signal) {
  constexpr double longest_delay = 3600;
  switch (signal) {
    case Signal::utilization:
    case Signal::loss:
    case Signal::up:
    case Signal::fault:
      return 1;
    case Signal::cpu_idle:
    case Signal::cpu_waiting:
    case Signal::cpu_pressure:
    case Signal::memory_pressure:
    case Signal::io_pressure:
      return 2;  // Seconds a second, but for the error of the times.
    case Signal::xid:
    case Signal::cpu_used:
      return blank_int32 - 1;
    case Signal::delay:
      return longest_delay;
    default:
      return static_cast<double>(limits::quantity) / 8;
  }
}

bool carries_bytes(Signal signal) {
  return signal == Signal::rx_bytes || signal == Signal::tx_bytes ||
         signal == Signal::pcie_rx_bytes || signal == Signal::pcie_tx_bytes;
}

}  // namespace

/// A late value is turned away before anything else, or it would pass for a reset.
Fate Series::take(const Point& point, WallTime at, const MetricRule& rule, double line_speed) {
  if (at <= at_) {
    return Fate::not_newer;
  }
  if (at_ != WallTime{}) {
    interval_ = at - at_;
  }
  at_ = at;
  level_.reset();
  if (!std::isfinite(point.value)) {
    count_.reset();
    return Fate::no_value;
  }
  if (!rule.counter) {
    level_ = point.value;
  } else if (const Fate fate = take_count(point, interval_); fate != Fate::understood) {
    return fate;
  }
  const double raw = *std::exchange(level_, std::nullopt);
  const double level = rule.equals ? (raw == *rule.equals ? 1 : 0) : raw * rule.scale;
  if (level < 0 || level > highest(rule.signal) || (level == 0 && rule.signal == Signal::speed) ||
      (raw >= blank_double && raw < blank_double + blank_kinds)) {
    return Fate::out_of_range;
  }
  if (carries_bytes(rule.signal) && line_speed > 0 && level > line_speed_tolerance * line_speed) {
    return Fate::above_line_speed;
  }
  level_ = level;
  return Fate::understood;
}

/// A wrap cannot be told from a reset, and a wrong guess would be a huge false rate.
Fate Series::take_count(const Point& point, std::optional<Duration> elapsed) {
  const auto per_second = [](double amount, Duration time) {
    return amount / std::chrono::duration<double>(time).count();
  };
  const std::optional<double> before = std::exchange(count_, std::nullopt);
  const std::optional<WallTime> started = std::exchange(start_, point.start);
  if (point.value < 0) {
    return Fate::out_of_range;
  }
  if (point.delta) {
    elapsed = point.start && *point.start < at_ ? at_ - *point.start : elapsed;
    level_ = elapsed ? std::optional{per_second(point.value, *elapsed)} : std::nullopt;
    return elapsed ? Fate::understood : Fate::first_count;
  }
  if (is_saturated(point.value)) {
    return Fate::saturated;
  }
  count_ = point.value;
  if (!before || !elapsed) {
    return Fate::first_count;
  }
  // Some producers begin with no start, or stamp each value with its own time as the start.
  const bool restarted = started && point.start && *point.start > *started && *point.start < at_;
  if (point.value < *before || restarted) {
    return Fate::reset;
  }
  level_ = per_second(point.value - *before, *elapsed);
  return Fate::understood;
}

bool Series::lives_at(WallTime time) const {
  return time - at_ < std::max(3 * interval_.value_or(usual_interval), shortest_life);
}

}  // namespace weir::telemetry
