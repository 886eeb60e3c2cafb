// The forecaster, on synthetic series whose best possible forecast is known.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "core/forecast/forecaster.hpp"
#include "sim/random.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

BOOST_AUTO_TEST_SUITE(forecasts)

constexpr Duration day = 24h;

struct Row {
  Duration time;
  double value = 0;
  Forecast forecast;
};
using Rows = std::vector<Row>;

/// Feeds `shape(time)` at each `step` from `from`, until before `until`.
template <typename Shape>
Rows feed(Forecaster& forecaster, Duration from, Duration until, Duration step, Shape shape) {
  Rows rows;
  for (Duration time = from; time < until; time += step) {
    const double value = shape(time);
    forecaster.observe(at(time), value);
    rows.push_back({time, value, forecaster.forecast()});
  }
  return rows;
}

template <typename Shape>
Rows feed_new(Duration until, Duration step, Shape shape, Duration horizon = 15min) {
  Forecaster forecaster{horizon};
  return feed(forecaster, 0s, until, step, shape);
}

struct Accuracy {
  double relative_error = 0;  // The absolute error, over that of repeating the last value.
  double coverage = 0;
};

Accuracy accuracy(const Rows& rows, Duration from, Duration horizon = 15min) {
  double error = 0;
  double change = 0;
  double covered = 0;
  double count = 0;
  for (const Row& row : rows) {
    const auto outcome = std::ranges::lower_bound(rows, row.time + horizon, {}, &Row::time);
    if (row.time >= from && outcome != rows.end()) {
      error += std::abs(outcome->value - row.forecast.value);
      change += std::abs(outcome->value - row.value);
      covered += outcome->value <= row.forecast.upper ? 1 : 0;
      count += 1;
    }
  }
  return {error / change, covered / count};
}

double wave(Duration time, Duration period) {
  return std::sin(2 * std::numbers::pi * (std::chrono::duration<double>(time) / period));
}

/// Around `level`, with a deviation of 1.
auto noise(double level) {
  return [level, random = PortableRandom{1}](Duration) mutable { return level + random.bell(); };
}

auto random_walk() {
  return [level = 0.0, random = PortableRandom{2}](Duration) mutable {
    return level += random.bell();
  };
}

/// Counts the numbers that a snapshot would store.
struct NumberCounter {
  std::size_t count = 0;

  template <typename... Members>
  void operator()(const char* /*names*/, const Members&... members) {
    (add(members), ...);
  }

  template <typename Value>
  void add(const Value& value) {
    if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else if constexpr (std::ranges::range<Value>) {
      for (const auto& item : value) {
        add(item);
      }
    } else {
      ++count;
    }
  }
};

BOOST_AUTO_TEST_CASE(it_starts_from_the_last_value_with_a_bound_of_twice_that) {
  Forecaster forecaster;
  BOOST_CHECK(forecaster.forecast() == Forecast{});
  forecaster.observe(at(0s), 10);
  BOOST_CHECK(forecaster.forecast() == (Forecast{10, 20}));
  forecaster.observe(at(1min), 2);  // The range of 8 is more than the value.
  BOOST_CHECK(forecaster.forecast() == (Forecast{2, 10}));
}

BOOST_AUTO_TEST_CASE(a_reading_that_is_not_later_is_ignored) {
  Forecaster forecaster;
  forecaster.observe(at(1min), 10);
  forecaster.observe(at(1min), 50);
  forecaster.observe(at(0min), 50);
  BOOST_CHECK(forecaster.forecast() == (Forecast{10, 20}));
}

BOOST_AUTO_TEST_CASE(a_constant_is_exact_once_twenty_outcomes_are_in) {
  const Rows rows = feed_new(2 * day, 1min, [](Duration) { return 0.1; });
  BOOST_CHECK(rows[33].forecast == (Forecast{0.1, 0.2}));
  BOOST_CHECK(rows[34].forecast == (Forecast{0.1, 0.1}));  // The first came at minute 15.
  BOOST_CHECK(rows.back().forecast == (Forecast{0.1, 0.1}));
}

BOOST_AUTO_TEST_CASE(a_ramp_is_continued_at_any_horizon) {
  for (const Duration horizon : {Duration{1s}, Duration{15min}, 7 * day}) {
    const Duration step = horizon / 10;
    const auto ramp = [&](Duration time) { return static_cast<double>(time / step); };
    const Row last = feed_new(1000 * step, step, ramp, horizon).back();
    BOOST_CHECK_CLOSE(last.forecast.value - last.value, 10.0, 2.0);
  }
}

BOOST_AUTO_TEST_CASE(a_falling_ramp_stops_at_zero_unless_a_reading_was_negative) {
  const auto from = [](double start) {
    return [start](Duration time) { return start - static_cast<double>(time / 1min); };
  };
  BOOST_TEST(feed_new(1000min, 1min, from(1000)).back().forecast.value == 0);
  BOOST_CHECK_CLOSE(feed_new(1000min, 1min, from(998)).back().forecast.value, -16.0, 2.0);
}

BOOST_AUTO_TEST_CASE(a_random_walk_costs_at_most_two_percent_over_the_last_value) {
  const Accuracy result = accuracy(feed_new(7 * day, 1min, random_walk()), 0s);
  BOOST_TEST(result.relative_error < 1.02);
  BOOST_CHECK_SMALL(result.coverage - 0.95, 0.01);
}

// The last value errs by the difference of two draws, and the level by one: a ratio of 1/√2.
BOOST_AUTO_TEST_CASE(noise_is_averaged_out_and_bounded_at_its_quantile) {
  const Rows rows = feed_new(3 * day, 1min, noise(100));
  const Accuracy result = accuracy(rows, day);
  BOOST_CHECK_SMALL(result.relative_error - (1 / std::numbers::sqrt2), 0.03);
  BOOST_CHECK_SMALL(result.coverage - 0.95, 0.01);
  double sum = 0;
  for (const Row& row : std::span{rows}.last(1000)) {
    sum += row.forecast.upper;
  }
  BOOST_CHECK_SMALL((sum / 1000) - 101.66, 0.25);
}

BOOST_AUTO_TEST_CASE(a_daily_wave_is_followed_down_to_its_noise) {
  auto rest = noise(1000);
  const Rows rows =
      feed_new(7 * day, 5min, [&](Duration time) { return rest(time) + (500 * wave(time, day)); });
  // The wave moves by 4 × 500 / 96 = 21 in a horizon, and the noise by 0.8.
  BOOST_TEST(accuracy(rows, 4 * day).relative_error < 2 * 0.8 / 21);
}

BOOST_AUTO_TEST_CASE(a_nightly_job_is_seen_coming) {
  auto rest = noise(10);
  const Rows rows = feed_new(21 * day, 5min, [&](Duration time) {
    return rest(time) + (time % day >= 2h && time % day < 5h ? 100 : 0);
  });
  BOOST_CHECK_SMALL(rows[((20 * day) + 1h + 30min) / 5min].forecast.value - 10, 10.0);
  BOOST_CHECK_SMALL(rows[((20 * day) + 1h + 45min) / 5min].forecast.value - 110, 10.0);
}

BOOST_AUTO_TEST_CASE(the_week_tells_a_monday_from_a_saturday) {
  auto rest = noise(10);
  const auto office = [&](Duration time) {
    const bool open = time / day % 7 < 5 && time % day >= 9h && time % day < 17h;
    return rest(time) + (open ? 100 : 0);
  };
  const Rows rows = feed_new(140 * day, 1h, office, 1h);
  // Both mornings follow the same night, and Saturday follows five working days.
  BOOST_CHECK_SMALL(rows[((133 * day) + 8h) / 1h].forecast.value - 110, 10.0);
  BOOST_CHECK_SMALL(rows[((138 * day) + 8h) / 1h].forecast.value - 10, 10.0);
}

// With a burst one time in ten, idle errs 0.1 of the time and the last value 2 × 0.1 × 0.9.
BOOST_AUTO_TEST_CASE(bursts_are_left_to_the_bound) {
  PortableRandom random{3};
  const Rows rows = feed_new(
      3 * day, 1min, [&](Duration) { return random.chance(0.1) ? 50 + (10 * random.unit()) : 0; });
  const Accuracy result = accuracy(rows, day);
  BOOST_CHECK_SMALL(result.relative_error - (0.1 / 0.18), 0.03);
  BOOST_CHECK_SMALL(result.coverage - 0.95, 0.01);
  BOOST_TEST(rows.back().forecast.value == 0);
}

BOOST_AUTO_TEST_CASE(a_level_shift_is_followed_within_the_hour) {
  for (const double level : {1e-3, 150.0, 1e12}) {
    Forecaster forecaster;
    feed(forecaster, 0s, 2 * day, 1min, noise(100));
    const Rows rows = feed(forecaster, 2 * day, 4 * day, 1min, noise(level));
    BOOST_CHECK_SMALL(rows[60].forecast.value - level, 3.0);
    BOOST_TEST(accuracy(rows, (2 * day) + 1h).relative_error < 0.8);  // Near 1/√2 again.
  }
}

BOOST_AUTO_TEST_CASE(after_a_gap_it_goes_on_from_the_new_reading_with_the_old_margin) {
  for (const Duration gap : {Duration{5h}, 200 * day}) {
    Forecaster forecaster;
    const Forecast before = feed(forecaster, 0s, 2 * day, 1min, noise(100)).back().forecast;
    forecaster.observe(at((2 * day) + gap), 500);
    const Forecast after = forecaster.forecast();
    BOOST_CHECK_SMALL(after.value - 500, 3.0);
    BOOST_CHECK_CLOSE(after.upper - after.value, before.upper - before.value, 1e-6);
  }
}

BOOST_AUTO_TEST_CASE(irregular_readings_are_forecast_and_bounded) {
  for (const double mean_seconds : {20.0, 600.0, 7200.0}) {
    PortableRandom random{4};
    Forecaster forecaster;
    Rows rows;
    Duration time{};
    for (int reading = 0; reading < 8000; ++reading) {
      time += 1s * (1 + std::llround(random.exponential(mean_seconds)));
      const double value = 100 + random.bell();
      forecaster.observe(at(time), value);
      rows.push_back({time, value, forecaster.forecast()});
    }
    const Accuracy result = accuracy(rows, 0s);
    BOOST_TEST(result.relative_error < 0.8);
    BOOST_CHECK_SMALL(result.coverage - 0.95, 0.02);
  }
}

BOOST_AUTO_TEST_CASE(a_huge_spike_is_gone_in_two_hours_and_has_no_echo) {
  for (const double spike : {1e6, 1e100, -1e100}) {
    auto rest = noise(100);
    const Rows rows =
        feed_new(9 * day, 5min, [&](Duration time) { return time == day ? spike : rest(time); });
    for (const Row& row : std::span{rows}.subspan((day + 2h) / 5min)) {
      BOOST_REQUIRE_SMALL(row.forecast.value - 100, 5.0);
      BOOST_REQUIRE_SMALL(row.forecast.upper - 100, 15.0);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_spike_of_ten_readings_has_no_echo_either) {
  for (const double deviation : {0.0, 1.0}) {
    auto rest = noise(0);
    const Rows rows = feed_new(5 * day, 1min, [&](Duration time) {
      return time >= 2 * day && time < (2 * day) + 10min ? 1e100 : 100 + (deviation * rest(time));
    });
    for (const Row& row : std::span{rows}.subspan(((2 * day) + 3h) / 1min)) {
      BOOST_REQUIRE_SMALL(row.forecast.value - 100, 5.0);
      BOOST_REQUIRE_SMALL(row.forecast.upper - 100, 15.0);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_unit_does_not_matter) {
  const Rows plain = feed_new(2 * day, 1min, random_walk());
  for (const double factor : {1e-3, 1e12}) {
    auto walk = random_walk();
    const Rows scaled = feed_new(2 * day, 1min, [&](Duration time) { return factor * walk(time); });
    for (std::size_t row = 0; row < plain.size(); ++row) {
      BOOST_REQUIRE_SMALL((scaled[row].forecast.value / factor) - plain[row].forecast.value, 1e-6);
      BOOST_REQUIRE_SMALL((scaled[row].forecast.upper / factor) - plain[row].forecast.upper, 1e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_forecast_depends_only_on_earlier_readings) {
  Forecaster whole;
  const Rows rows = feed(whole, 0s, 2 * day, 1min, random_walk());
  const auto replay = [&](Duration time) { return rows[time / 1min].value; };
  Forecaster half;
  feed(half, 0s, day, 1min, replay);
  BOOST_CHECK(half.forecast() == rows[(day / 1min) - 1].forecast);

  Forecaster copy = half;
  feed(half, day, 2 * day, 1min, noise(0));
  feed(copy, day, 2 * day, 1min, replay);
  BOOST_CHECK(copy.forecast() == whole.forecast());
}

BOOST_AUTO_TEST_CASE(extreme_values_and_times_before_1970_give_finite_forecasts) {
  const std::vector<double> values{0, 5e-324, 1e-300, 1, 1e100, -1e-300, -1e100};
  PortableRandom random{5};
  for (const std::size_t choices : {2U, 5U, 7U}) {  // Only the last has negative values.
    double value = 0;
    const auto jumps = [&](Duration) {
      return value = random.chance(0.05) ? values[random.below(choices)] : value;
    };
    const Duration epoch = WallTime{} - at(0s);
    Forecaster forecaster;
    for (const Row& row : feed(forecaster, epoch - (10 * day), epoch + (10 * day), 5min, jumps)) {
      BOOST_REQUIRE(std::isfinite(row.forecast.value) && std::isfinite(row.forecast.upper));
      BOOST_REQUIRE(row.forecast.upper >= row.forecast.value);
      BOOST_REQUIRE(row.forecast.value >= 0 || choices == values.size());
    }
  }
}

BOOST_AUTO_TEST_CASE(memory_grows_neither_with_time_nor_with_the_rate) {
  const auto numbers = [](Duration until, Duration step) {
    Forecaster forecaster;
    feed(forecaster, 0s, until, step, noise(100));
    NumberCounter counter;
    counter.add(forecaster);
    return counter.count;
  };
  BOOST_TEST(numbers(0s, 1min) < 100U);
  // There are 15 forecasts on trial at one reading a minute, and never more than 16.
  BOOST_TEST(numbers(8 * day, 1min) == numbers(4h, 1min));
  BOOST_TEST(numbers(4h, 1s) < numbers(4h, 1min) + 30);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
