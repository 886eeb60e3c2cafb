// Learns what a series usually reads at each time of the hour, the day or the week.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/units.hpp"

namespace weir::forecasting {

struct Cycle {
  Duration slot;
  std::int64_t slots = 0;
  double rate = 0;  // The weight of the latest visit in a slot's mean.
};

/// What a season expects of a later time. All zero unless it has seen both times before.
struct SeasonalHint {
  double change = 0;       // The usual change from now until then.
  double to_usual = 0;     // From the reading to the usual value then, plus the recent offset.
  double next_change = 0;  // The usual change in the slot after that, in case it comes early.
  bool repeated = false;   // Whether `change` rests on more than one visit.
};

/// Every call on one season names the same cycle.
class Season {
 public:
  /// `scale` is the median size of a change. Slots since the last reading are interpolated,
  /// unless this one is `overdue`.
  void observe(const Cycle& cycle, WallTime at, double value, double scale, bool overdue);

  /// `value` is the last reading.
  [[nodiscard]] SeasonalHint hint(const Cycle& cycle, WallTime then, double value) const;

  WEIR_FIELDS(means_, visits_, slot_, sum_, readings_, offset_)

 private:
  void visit(const Cycle& cycle, std::int64_t slot, double value, double scale);
  [[nodiscard]] std::optional<double> usual(const Cycle& cycle, std::int64_t slot) const;

  std::vector<double> means_;         // Empty until a slot has ended.
  std::vector<std::uint8_t> visits_;  // Apart from the means, which saves the padding.
  std::int64_t slot_ = 0;             // Of the last reading, counted from 1970.
  double sum_ = 0;                    // Of the readings in that slot.
  double readings_ = 0;
  double offset_ = 0;  // How far recent readings were above the usual.
};

}  // namespace weir::forecasting
