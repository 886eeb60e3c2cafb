// The channel model: capacity, headroom, smoothing, the spike filter and Weir's own load.
#include <boost/test/unit_test.hpp>

#include <cmath>

#include "core/channel/decay.hpp"
#include "core/channel/link_estimator.hpp"
#include "core/channel/own_use.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

BOOST_AUTO_TEST_SUITE(channel)

BOOST_AUTO_TEST_CASE(effective_capacity_follows_the_formula) {
  BOOST_TEST(effective_capacity(gigabits(25), 0.0001, delay_slack(1ms, 5ms), 0).count ==
             19'998'000'000);
  BOOST_TEST(effective_capacity(gigabits(25), 0, delay_slack(1ms, std::nullopt), 0.2).count ==
             gigabits(20).count);
  BOOST_TEST(effective_capacity(gigabits(25), 0, delay_slack(6ms, 5ms), 0).count == 0);
}

BOOST_AUTO_TEST_CASE(along_a_path_delays_add_losses_compound_and_the_tightest_link_wins) {
  const std::vector<LinkState> links{
      {LinkStatus::up, gigabits(25), gigabits(1), {gigabits(2), 0.1, 1ms, 1ms}},
      {LinkStatus::up, gigabits(100), gigabits(20), {gigabits(10), 0.2, 4ms, 4ms}},
  };
  const PathCondition path = assess_path(links, {0, 1}, {.max_delay = 10ms}, 0);
  BOOST_TEST(path.delay.count() == 5000);
  BOOST_CHECK_CLOSE(path.loss, 0.28, 1e-9);
  // 0.72 × 0.5 of each rate: 9G less 3G on the first link, and 36G less 30G on the second.
  BOOST_TEST(path.headroom.count == gigabits(6).count);
  BOOST_TEST(path.ceiling.count == gigabits(25).count);
  BOOST_TEST(assess_path(links, {0, 1}, {.max_delay = 8ms}, 0).tightest_link == 1);
}

BOOST_AUTO_TEST_CASE(gauge_takes_the_window_mean_and_then_the_ewma) {
  Gauge gauge;
  const ChannelPolicy policy;
  gauge.observe(at(0s), 10, 1, policy);
  BOOST_TEST(gauge.value() == 10);
  gauge.observe(at(1s), 14, 1, policy);  // The mean is 12, and 10 + 0.4 × 2.
  BOOST_CHECK_CLOSE(gauge.value(), 10.8, 1e-9);
  gauge.observe(at(3s), 14, 1, policy);  // The mean is 13, with a weight of 1 − 0.6².
  BOOST_CHECK_CLOSE(gauge.value(), 10.8 + 0.64 * 2.2, 1e-9);
  gauge.observe(at(5s), 14, 1, policy);  // The 10 has left the window.
  BOOST_CHECK_CLOSE(gauge.value(), 12.208 + 0.64 * (14 - 12.208), 1e-9);
  BOOST_TEST(!gauge.settled());
  gauge.observe(at(30s), 14, 1, policy);
  BOOST_TEST(gauge.value() == 14);
  BOOST_TEST(gauge.settled());
}

BOOST_AUTO_TEST_CASE(gauge_does_not_depend_on_how_often_it_is_sampled) {
  const auto after_four_seconds = [](Duration period) {
    Gauge gauge;
    for (Duration time = -10s; time <= 4s; time += period) {
      gauge.observe(at(time), time <= 0s ? 100 : 140, 1, {.threshold = 0});
    }
    return gauge.value();
  };
  BOOST_CHECK_CLOSE(after_four_seconds(10ms), after_four_seconds(250ms), 1.0);
}

BOOST_AUTO_TEST_CASE(jump_holds_the_worse_value_until_it_is_confirmed_or_gone) {
  Gauge gauge;
  const auto after = [&](Duration time, double sample) {
    gauge.observe(at(time), sample, 1, {});
    return gauge.value();
  };
  BOOST_TEST(after(0ms, 10) == 10);
  BOOST_TEST(after(1000ms, 16) == 16);
  BOOST_TEST(after(1100ms, 10) == 10);  // A spike of 100 ms leaves nothing behind.
  BOOST_TEST(after(2000ms, 4) == 10);
  BOOST_TEST(after(2000ms, 4) == 10);  // A duplicate confirms nothing.
  BOOST_TEST(after(2199ms, 4) == 10);
  BOOST_TEST(after(2200ms, 4) == 4);
  BOOST_TEST(after(3000ms, 20) == 20);
  BOOST_TEST(after(3200ms, 20) == 20);
  BOOST_TEST(after(3100ms, 0) == 20);  // Late.
  BOOST_TEST(after(3300ms, 0) == 20);
}

BOOST_AUTO_TEST_CASE(noise_under_the_threshold_is_not_published) {
  Gauge gauge;
  BOOST_TEST(gauge.observe(at(0s), 50, 100, {}));
  for (int second = 1; second < 100; ++second) {
    BOOST_TEST(!gauge.observe(at(second * 1s), second % 2 == 0 ? 49 : 51, 100, {}));
  }
}

BOOST_AUTO_TEST_CASE(forecast_leads_a_ramp_by_most_of_the_lookahead) {
  Gauge gauge;
  for (int second = 0; second <= 30; ++second) {
    gauge.observe(at(second * 1s), 100 + 2 * second, 100, {});
  }
  // It is at 160 and will be at 180. Smoothing lags, and damping holds the forecast back.
  BOOST_TEST(gauge.value() < 160);
  BOOST_TEST(gauge.expected() > 172);
  BOOST_TEST(gauge.expected() <= 180);
  for (int second = 31; second <= 60; ++second) {
    gauge.observe(at(second * 1s), 160, 100, {});
  }
  BOOST_TEST(gauge.expected() == 160);
}

BOOST_AUTO_TEST_CASE(confirmed_step_is_no_trend) {
  Gauge gauge;
  for (int second = 0; second < 10; ++second) {
    gauge.observe(at(second * 1s), second < 5 ? 10 : 50, 100, {});
    BOOST_TEST(gauge.expected() == (second < 5 ? 10 : 50));
  }
}

BOOST_AUTO_TEST_CASE(small_step_is_never_forecast_beyond_its_new_level) {
  for (const double level : {102, 105, 110, 125, 145}) {
    Gauge gauge;
    for (int second = 0; second < 30; ++second) {
      gauge.observe(at(second * 1s), second < 10 ? 100 : level, 1, {});
      BOOST_TEST(gauge.expected() <= level + 1e-9);
    }
  }
}

BOOST_AUTO_TEST_CASE(short_spike_of_any_size_is_neither_confirmed_nor_forecast) {
  for (const double spike : {110, 140, 149, 151, 1000}) {
    for (const Duration before : {100ms, 1000ms, 10'000ms}) {
      Gauge gauge;
      gauge.observe(at(0s), 100, 1, {});
      for (const auto& [time, sample] : {std::pair{0ms, spike},
                                         {50ms, spike},
                                         {100ms, 100.0},
                                         {1100ms, 100.0},
                                         {2100ms, 100.0}}) {
        gauge.observe(at(before + time), sample, 1, {});
        // The first reading has to last too.
        BOOST_TEST(gauge.confirmed_soon() == (before + time < 200ms ? 0 : 100));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(growing_queue_is_traffic_to_come) {
  LinkEstimator estimator;
  for (std::int64_t second = 0; second <= 30; ++second) {  // 1G more is offered than is carried.
    estimator.observe(at(second * 1s),
                      {.used = gigabits(5), .queue = Bytes{(8 + second) * 125'000'000}},
                      {gigabits(10), {}}, {});
  }
  BOOST_TEST(estimator.reading().rise.count > 700'000'000);
  BOOST_TEST(estimator.reading().rise.count < 1'500'000'000);
}

/// Books 100M tasks one by one on a 10G link whose delay is `delay_at(load)`, for as long as they
/// are admitted, and returns the load reached.
template <typename Delay>
double fill_link(Duration tolerated, Delay delay_at) {
  const BitsPerSecond rate = gigabits(10);
  const BitsPerSecond task{100'000'000};
  LinkEstimator estimator;
  BitsPerSecond own;
  for (Duration time{};; time += 30s, own += task) {
    const auto delay = std::chrono::round<Duration>(delay_at(own.real() / rate.real()));
    estimator.observe(at(time), {.used = own, .delay = delay}, {rate, own}, {});
    const std::array links{LinkState{LinkStatus::up, rate, own, estimator.reading()}};
    if (assess_path(links, {0}, {task, tolerated}, 0).headroom < task) {
      return own.real() / rate.real();
    }
  }
}

BOOST_AUTO_TEST_CASE(own_load_is_discounted_so_a_queue_fills_to_the_delay_limit) {
  // 0.55 ms / (1 − load) reaches 5 ms at 89%. Taking the delay as measured would stop at 67%.
  const double load = fill_link(5ms, [](double used) { return 550.0us / (1 - used); });
  BOOST_TEST(load >= 0.88);
  BOOST_TEST(load <= 0.89);
}

BOOST_AUTO_TEST_CASE(delay_of_distance_is_not_discounted) {
  BOOST_CHECK_CLOSE(fill_link(50ms, [](double) { return 20ms; }), 0.6, 1e-9);
}

BOOST_AUTO_TEST_CASE(absent_fields_leave_a_link_as_it_was) {
  LinkEstimator estimator;
  estimator.observe(at(0s), {.used = gigabits(9), .loss = 0.01}, {gigabits(10), gigabits(2)}, {});
  BOOST_TEST(!estimator.observe(at(9s), {}, {gigabits(10), {}}, {}).reading);
  BOOST_TEST(estimator.reading().foreign.count == gigabits(7).count);
  BOOST_TEST(estimator.reading().loss == 0.01);
}

BOOST_AUTO_TEST_CASE(own_use_is_known_for_any_recent_moment) {
  OwnUse<Milli> use;
  use.add(at(10s), {5}, 60s);
  use.add(at(30s), {-5}, 60s);
  use.add(at(20s), {2}, 60s);
  BOOST_TEST(use.at(at(9s)).count == 0);
  BOOST_TEST(use.at(at(10s)).count == 5);
  BOOST_TEST(use.at(at(25s)).count == 7);
  use.add(at(500s), {1}, 60s);
  BOOST_TEST(use.at(at(450s)).count == 2);
  BOOST_TEST(use.at(at(500s)).count == 3);
}

BOOST_AUTO_TEST_CASE(decay_is_a_power) {
  for (const double kept : {1e-9, 0.05, 0.5, 0.6, 0.71, 0.97, 1.0}) {
    for (const double seconds : {0.0, 1e-6, 0.2, 1.0, 2.5, 30.0}) {
      BOOST_TEST(Decay{kept}.after(seconds) == std::pow(kept, seconds),
                 boost::test_tools::tolerance(1e-12));
    }
  }
  BOOST_TEST(Decay{0}.after(1e-6) == 0);
  BOOST_TEST(Decay{0.6}.after(1e9) == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
