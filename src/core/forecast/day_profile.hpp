// Forecasts a price or a carbon intensity for the hours and days ahead.
#pragma once

#include <cstdint>
#include <vector>
#include "core/model/fields.hpp"
#include "core/model/units.hpp"

namespace weir {

/// It expects each quarter of an hour to be as it was on the last seven days, the same weekday
/// counting for more, plus today's departure from that, which fades.
class DayProfile {
 public:
  using Quarters = std::chrono::duration<std::int64_t, std::ratio<900>>;

  /// A value holds until the next. One that is older than the last is ignored.
  void observe(WallTime at, double value);

  [[nodiscard]] double latest() const { return values_.back(); }
  /// For so many quarters, from that of `now`. It is the last value throughout with less than a day
  /// of readings, or with none for a day.
  [[nodiscard]] std::vector<double> expected(WallTime now, std::size_t quarters) const;

  WEIR_FIELDS(at_, values_)

 private:
  /// So many quarters after the last reading's.
  [[nodiscard]] double usual(std::int64_t ahead) const;

  WallTime at_;
  std::vector<double> values_;  // By quarter, up to that of `at_`; a week and one at most.
};

}  // namespace weir
