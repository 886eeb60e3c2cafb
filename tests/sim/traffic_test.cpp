#include "sim/scenario/traffic.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "codec/config.hpp"
#include "sim/scenario/series.hpp"

namespace weir::scenario {
BOOST_AUTO_TEST_SUITE(traffic)

namespace {

const std::string header = "series,timestamp_s,value\n";

Trend recorded(const std::string& rows, const SeriesOptions& options) {
  return {.series = read_series("s.csv", header + rows, options)};
}

std::string series_fault(const std::string& text, const SeriesOptions& options = {}) {
  try {
    read_series("s.csv", text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_generator_is_the_same_everywhere) {
  // The C++ standard gives the 10000th value of the engine for its default seed.
  PortableRandom random(5489);
  for (int count = 1; count < 10'000; ++count) {
    random.unit();
  }
  BOOST_TEST(random.unit() == static_cast<double>(9981545732273789042ULL >> 11U) / 0x1p53);
}

BOOST_AUTO_TEST_CASE(a_trend_multiplies_its_day_by_its_ramps_and_steps) {
  const Trend ramps{.points = {{100, 1}, {200, 4}, {300, 4}, {300, 0.5}}};
  BOOST_TEST(factor_at(ramps, 0) == 1);
  BOOST_TEST(factor_at(ramps, 150) == 2.5);
  BOOST_TEST(factor_at(ramps, 299) == 4);
  BOOST_TEST(factor_at(ramps, 300) == 0.5);
  const Trend both{.daily = 0.5, .peak = 3600, .points = {{0, 2}}};
  BOOST_TEST(factor_at(both, 3600) == 3);
  BOOST_CHECK_CLOSE(factor_at(both, 13 * 3600), 1.0, 1e-9);
  BOOST_TEST(highest_factor(both) == 3);
}

BOOST_AUTO_TEST_CASE(bursts_add_the_same_traffic_at_any_step) {
  const Shape shape{.period = 1e9, .bursts = Bursts{.every = 9, .length = {0.5, 1.5}, .factor = 3}};
  const auto mean_at = [&](double step) {
    Flutter flutter(shape, PortableRandom(3), 0);
    double sum = 0;
    for (int count = 0; count * step < 20'000; ++count) {
      sum += flutter.next(count * step, step) * step;
    }
    return sum / 20'000;
  };
  BOOST_CHECK_CLOSE(mean_at(0.25), 0.9 + 0.1 * 3, 1);
  BOOST_CHECK_CLOSE(mean_at(0.25), mean_at(20), 1e-9);
}

BOOST_AUTO_TEST_CASE(arrivals_keep_the_stated_number_of_tasks_from_the_start) {
  const Scenario scenario{.duration = std::chrono::seconds{1000},
                          .workloads = {{.resident = 7,
                                         .concurrent = 2000,
                                         .lifetime = {50, 150},
                                         .arrivals = {.points = {{500, 1}, {500, 3}}}}}};
  const std::vector<Arrival> arrivals = draw_arrivals(scenario, 1);
  const auto alive = [&](double time) {
    return static_cast<double>(std::ranges::count_if(
        arrivals, [&](const Arrival& task) { return task.start <= time && time < task.end; }));
  };
  BOOST_CHECK_CLOSE(alive(0), 2007.0, 7);
  BOOST_CHECK_CLOSE(alive(400), 2007.0, 7);
  BOOST_CHECK_CLOSE(alive(900), 6007.0, 7);
  BOOST_TEST(alive(1e6) == 7);
  BOOST_CHECK(arrivals == draw_arrivals(scenario, 1));
  BOOST_CHECK(arrivals != draw_arrivals(scenario, 2));
}

BOOST_AUTO_TEST_CASE(a_roaming_tenant_takes_its_traffic_along) {
  const Scenario scenario{
      .background = {{.links = {0, 2}, .rate = 10, .roam = Roaming{{20, 40}, {10, 10}}}}};
  ForeignTraffic foreign(scenario, 1);
  double first = 0;
  double before = -1;
  for (int time = 0; time < 4000; ++time) {
    std::array<double, 3> load{};
    foreign.add(time, 1, load);
    BOOST_REQUIRE(std::abs(load[0] + load[2] - 10) < 1e-9 && load[1] == 0);
    BOOST_REQUIRE(before < 0 || std::abs(load[0] - before) < 1 + 1e-9);
    before = load[0];
    first += load[0] / 4000;
  }
  BOOST_CHECK_CLOSE(first, 5.0, 10);
}

BOOST_AUTO_TEST_CASE(a_series_is_chosen_scaled_compressed_and_repeated) {
  const std::string rows = "b,0,99\na,1200,6\na,1000,2\na,1100,4\n";
  const Trend by_mean = recorded(rows, {.name = "a", .speed = 10});
  BOOST_CHECK(by_mean.series == (std::vector<Point>{{0, 0.5}, {10, 1}, {20, 1.5}, {30, 0.5}}));
  BOOST_TEST(factor_at(by_mean, 35) == 0.75);
  BOOST_TEST(factor_at(recorded(rows, {.name = "a", .scale = Scale::peak}), 200) == 1);
  BOOST_TEST(factor_at(recorded(rows, {.name = "a", .scale = Scale::none, .skip = 50}), 0) == 4);
}

BOOST_AUTO_TEST_CASE(a_gap_is_filled_as_asked) {
  const std::string rows = "a,0,2\na,10,2\na,20,2\na,30,\na,40,NaN\na,60,6\n";
  const auto filled = [&](Gaps gaps) {
    return factor_at(recorded(rows, {.scale = Scale::none, .gaps = gaps}), 40);
  };
  BOOST_TEST(filled(Gaps::interpolate) == 4);
  BOOST_TEST(filled(Gaps::hold) == 2);
  BOOST_TEST(filled(Gaps::zero) == 0);
}

BOOST_AUTO_TEST_CASE(a_series_reads_the_same_as_a_spreadsheet_saves_it) {
  BOOST_CHECK(read_series("s.csv", "Uplink\r\nValue;Series;Timestamp_s\r\n\r\n1.5;a;0\r\n3e0;a;60",
                          {}) == recorded("a,0,1.5\na,60,3\n", {}).series);
}

BOOST_AUTO_TEST_CASE(a_bad_series_is_refused_with_its_place_and_cause) {
  const std::pair<std::string, std::string> cases[] = {
      {"series,timestamp_s\n", "s.csv:1: value: the header has no such column"},
      {header + "a,0,1\na,1,-2\n", "s.csv:3: value: '-2' is not a number from 0"},
      {header + "a,0,inf\n", "s.csv:2: value: 'inf' is not a number"},
      {header + "a,0,\"1,5\"\n", "with a decimal point"},
      {header + "a,noon,1\n", "s.csv:2: timestamp_s: 'noon' is not a number"},
      {header + "a,0,1\na,0,2\n", "s.csv:3: timestamp_s: the series already has another value"},
      {header + "a,0,1\nb,0,2\n", "s.csv:3: series: the file holds 'a' and 'b'; choose one"},
      {header + "a,0,1\n", "s.csv: value: the series needs two values, and has 1"}};
  for (const auto& [text, fault] : cases) {
    BOOST_TEST(series_fault(text).find(fault) != std::string::npos, series_fault(text));
  }
  BOOST_TEST(series_fault(header + "a,0,1\n", {.name = "z"}) ==
             "s.csv: series: 'z' has no value; the file begins with 'a'");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::scenario
