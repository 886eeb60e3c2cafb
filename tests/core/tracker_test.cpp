// What is expected of an owner's use or a service's load, and of a tariff.
#include "core/forecast/tracker.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numbers>

#include "core/forecast/day_profile.hpp"
#include "core/job/scaling.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

BOOST_AUTO_TEST_SUITE(tracker)

BOOST_AUTO_TEST_CASE(a_peak_lasts_for_its_span_and_a_late_reading_is_ignored) {
  Tracker use;
  use.observe(WallTime{10s}, 9);
  use.observe(WallTime{50s}, 2);
  use.observe(WallTime{70s}, 3);
  use.observe(WallTime{20s}, 99);
  BOOST_TEST(use.latest() == 3);
  BOOST_TEST(use.peak(1min) == 9);
  use.observe(WallTime{130s}, 1);
  BOOST_TEST(use.peak(1min) == 3);
  BOOST_TEST(use.peak(5min) == 9);
  BOOST_TEST(use.ahead() == 0);
}

BOOST_AUTO_TEST_CASE(a_steady_quantity_is_never_expected_to_rise) {
  for (const auto step : {1min, 5min}) {
    Tracker use;
    for (auto time = 0min; time < 4h; time += step) {
      use.observe(WallTime{time}, 1000);
      BOOST_REQUIRE(use.ahead() <= 1000);
    }
    BOOST_TEST(use.ahead() == 1000);
  }
}

BOOST_AUTO_TEST_CASE(a_jump_is_provided_for_from_its_third_time_and_for_three_days) {
  Tracker use;
  for (auto time = 0min; time < 96h; ++time) {
    use.observe(WallTime{time}, time == 1h ? 50 : time == 2h ? 40 : time == 3h ? 30 : 0);
    if (time % 1h == 30min) {
      BOOST_TEST(use.surge() == (time > 3h && time < 73h ? 30 : 0));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_service_has_its_tasks_before_a_daily_rise) {
  const auto load_at = [](std::chrono::minutes time) {
    return 1000 - (900 * std::cos(2 * std::numbers::pi * in_hours(time) / 24));
  };
  const Scaling scale{10, 1, 1000};
  Tracker load;
  for (auto time = 0min; time < 58h; ++time) {
    load.observe(WallTime{time}, load_at(time));
    // In the third morning, the load grows by about six tasks in a quarter of an hour.
    if (time > 52h && time < 56h) {
      BOOST_REQUIRE_GE(tasks_for(scale, load) * scale.per_task, load_at(time + 10min));
      BOOST_REQUIRE_LE(tasks_for(scale, load) * scale.per_task, load_at(time + 45min));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_tariff_is_expected_as_on_past_days_plus_a_departure_that_fades) {
  DayProfile carbon;
  for (auto time = 0h; time < 48h; ++time) {
    carbon.observe(WallTime{time}, time % 24h == 6h ? 100 : 400);
    BOOST_TEST((time >= 24h ||
                carbon.expected(WallTime{time}, 96) == std::vector<double>(96, carbon.latest())));
  }
  carbon.observe(WallTime{48h}, 500);
  const std::vector<double> ahead = carbon.expected(WallTime{48h}, 96);
  BOOST_TEST(ahead[0] == 500.0, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(ahead[24] == 100 + (100 * std::exp(-0.25)), boost::test_tools::tolerance(1e-9));
  BOOST_TEST(ahead[48] == 400 + (100 * std::exp(-0.5)), boost::test_tools::tolerance(1e-9));
  BOOST_TEST((carbon.expected(WallTime{73h}, 96) == std::vector<double>(96, 500)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
