// Follows one quantity that has to be provided for: its peaks, and what is expected of it.
#pragma once

#include <optional>
#include <vector>
#include "core/forecast/forecaster.hpp"
#include "core/model/fields.hpp"
#include "core/model/units.hpp"

namespace weir {

/// Readings come at any rate. The forecaster is given the highest of each minute.
class Tracker {
 public:
  static constexpr std::chrono::minutes horizon{15};

  struct Minute {
    WallTime start;
    double peak = 0;
    Forecast forecast;  // Made at its end, of the minute that starts one horizon later.
    WEIR_FIELDS(start, peak, forecast)
  };

  /// A reading that is older than the last is ignored.
  void observe(WallTime at, double value);

  [[nodiscard]] double latest() const { return latest_; }
  /// Of the last reading's minute, and of those that started up to `span` before it.
  [[nodiscard]] double peak(Duration span) const;
  /// The highest bound that was forecast for the coming horizon. Zero until the forecaster is
  /// informed.
  [[nodiscard]] double ahead() const;
  /// How far it can jump from one minute to the next: the third highest rise of the last three
  /// days.
  [[nodiscard]] double surge() const;
  /// The last two hours, oldest first.
  [[nodiscard]] const std::vector<Minute>& past() const { return past_; }

  WEIR_FIELDS(forecaster_, started_, informed_, at_, latest_, peak_, past_, rises_)

 private:
  struct Rise {
    WallTime at;
    double size = 0;
    WEIR_FIELDS(at, size)
  };

  void close_minute();
  void note_rise(Rise rise);

  Forecaster forecaster_{horizon};
  bool started_ = false;
  std::optional<WallTime> informed_;  // The first minute whose bound counts.
  WallTime at_;
  double latest_ = 0;
  double peak_ = 0;  // Of the minute of `at_`.
  std::vector<Minute> past_;
  std::vector<Rise> rises_;  // The highest few of each day, the highest first.
};

}  // namespace weir
