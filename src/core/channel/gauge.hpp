// Turns the raw samples of one reading into a steady value. For every reading, higher is worse.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/channel/trend.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// A sample passes the spike filter, a sliding window and an EWMA, in that order.
class Gauge {
 public:
  /// Returns whether `value()` or `expected()` changed. A sample older than the last one is
  /// ignored. `scale` is the size below which moves are judged against it, not against the value
  /// itself.
  bool observe(WallTime at, double sample, double scale, const ChannelPolicy& policy);

  /// What placement goes by: the smoothed level, or an unconfirmed jump if that is worse. It
  /// follows in steps of `policy.threshold`, and exactly once the gauge has settled.
  [[nodiscard]] double value() const { return published_; }

  /// `value()`, or the forecast if that is worse. It follows in the same steps.
  [[nodiscard]] double expected() const { return expected_; }

  /// What tasks are judged by: the smoothed level, less a rise that has not yet lasted
  /// `policy.spike`, and no worse than the last sample. A spike does not count; a cure does at
  /// once.
  [[nodiscard]] double confirmed() const { return confirmed_; }
  /// `confirmed()`, or the forecast if that is worse.
  [[nodiscard]] double confirmed_soon() const { return std::max(confirmed_, forecast_); }

  /// Whether repeating the last sample would change nothing.
  [[nodiscard]] bool settled() const { return settled_; }

  WEIR_FIELDS(last_sample_, last_smoothed_, window_, jump_, rise_, trend_, last_value_, level_,
              confirmed_, forecast_, published_, expected_, settled_)

 private:
  struct Span {
    Duration length;
    double mean = 0;

    WEIR_FIELDS(length, mean)
  };
  struct Jump {
    WallTime since;
    double first = 0;
    double worst = 0;

    WEIR_FIELDS(since, first, worst)
  };

  /// Samples in a row that are above the level.
  struct Rise {
    WallTime since;
    double from = 0;
    double first = 0;
    bool first_reading = false;  // That rises from zero, since it may be a spike too.

    WEIR_FIELDS(since, from, first, first_reading)
  };

  void restart(WallTime at, double sample, double slope);
  void follow_jump(WallTime at, double sample, const ChannelPolicy& policy);
  void smooth(WallTime at, double sample, double scale, const ChannelPolicy& policy);
  [[nodiscard]] double forecast(const Rise& rise, WallTime at, double sample, Duration ahead) const;
  double slide_window(Span span, Duration window);

  std::optional<WallTime> last_sample_;
  WallTime last_smoothed_;
  std::vector<Span> window_;  // Oldest first.
  std::optional<Jump> jump_;
  std::optional<Rise> rise_;
  Trend trend_;  // Of the samples that passed the spike filter.
  double last_value_ = 0;
  double level_ = 0;
  double confirmed_ = 0;
  double forecast_ = 0;  // Zero unless a rise has lasted.
  double published_ = 0;
  double expected_ = 0;
  bool settled_ = false;
};

/// The latest word on whether something is healthy. Health passes no filter.
class HealthLatch {
 public:
  /// Returns whether the report changed the state. One older than the last is ignored.
  bool observe(WallTime at, bool healthy);

  [[nodiscard]] bool healthy() const { return healthy_; }

  WEIR_FIELDS(last_report_, healthy_)

 private:
  WallTime last_report_ = WallTime::min();
  bool healthy_ = true;
};

}  // namespace weir
