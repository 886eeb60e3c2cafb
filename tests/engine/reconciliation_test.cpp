// What a scenario cannot show of reconciliation: clocks that differ, take-overs and bounds.
#include <boost/test/unit_test.hpp>

#include "actors/engine.hpp"
#include "core/reconciliation/roll_call.hpp"
#include "tests/engine/auditor.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

/// Node n1 has just reported, under the default policy.
struct ReportingNode {
  ReportingNode() {
    pass({}, {{.payload = SetNode{std::make_shared<NodeSpec>(NodeSpec{"n1", "default"})}},
              listing({})});
  }

  static Event listing(std::vector<ReportedTask> tasks) {
    return {.payload = Report{"n1", std::move(tasks)}};
  }

  struct Span {
    Duration wall{};
    Duration engine = wall;
    Duration metrics = engine;
  };

  /// Returns how many decisions the tick made.
  std::size_t pass(Span span, std::vector<Event> events = {}) {
    tick.now = {tick.now.wall + span.wall, tick.now.engine + span.engine,
                tick.now.metrics + span.metrics};
    tick.events = std::move(events);
    ++tick.number;
    outcome = engine.step(std::make_shared<Tick>(tick));
    auditor.check(tick, outcome);
    return outcome.decisions.size();
  }

  /// Nothing happens until just `wait` has passed, and then this notice is given.
  void check_notice_after(Duration wait, NoticeKind kind) {
    BOOST_TEST(pass({wait - 1ms}) == 0);
    BOOST_CHECK(outcome.wakeup.engine == tick.now.engine + 1ms);
    BOOST_REQUIRE(pass({1ms}) == 1);
    BOOST_CHECK(std::get<Notice>(outcome.decisions.front().payload).kind == kind);
  }

  void start_job() {
    pass({}, {{.payload = Submit{std::make_shared<JobSpec>(JobSpec{.key = {"a"}})}}});
    pass({}, {{.payload = Ack{outcome.decisions.at(0).id}}});
  }

  Engine engine;
  test::Auditor auditor;
  Tick tick{.now = {.wall = WallTime{1'800'000'000s}}};
  Outcome outcome;
};

BOOST_FIXTURE_TEST_SUITE(reconciliation, ReportingNode)

BOOST_AUTO_TEST_CASE(an_outage_gives_a_node_all_its_time_again) {
  BOOST_TEST(pass({29s}) == 0);
  BOOST_TEST(pass({10min, 2s}) == 0);
  check_notice_after(30s, NoticeKind::node_suspect);
  BOOST_TEST(pass({269s}) == 0);
  BOOST_TEST(pass({10min, 0s}) == 0);
  check_notice_after(5min, NoticeKind::node_lost);
}

BOOST_AUTO_TEST_CASE(so_does_a_take_over) {
  BOOST_TEST(pass({29s}) == 0);
  ++tick.epoch;
  BOOST_TEST(pass({}) == 0);
  check_notice_after(30s, NoticeKind::node_suspect);
}

BOOST_AUTO_TEST_CASE(a_short_stall_only_does_not_count) {
  BOOST_TEST(pass({24s, 20s}) == 0);
  check_notice_after(10s, NoticeKind::node_suspect);
}

BOOST_AUTO_TEST_CASE(silence_stands_still_while_either_topic_is_behind) {
  BOOST_TEST(pass({29s}) == 0);
  for (int second = 0; second < 600; ++second) {
    BOOST_REQUIRE(pass({1s, 1s, 0s}) == 0);
    BOOST_REQUIRE(!outcome.wakeup.engine && outcome.wakeup.metrics);
  }
  for (int second = 0; second < 600; ++second) {
    BOOST_REQUIRE(pass({1s, 0s, 1s}) == 0);
    BOOST_REQUIRE(outcome.wakeup.engine && !outcome.wakeup.metrics);
  }
  check_notice_after(30s, NoticeKind::node_suspect);
}

BOOST_AUTO_TEST_CASE(a_backlog_of_reports_uses_up_no_grace) {
  start_job();
  for (int count = 0; count < 20; ++count) {
    BOOST_REQUIRE(pass({10s, 10s, 0s}, {listing({})}) == 0);
  }
  BOOST_TEST(pass({29s}, {listing({})}) == 0);
  BOOST_TEST(pass({1s}, {listing({})}) == 1);
  BOOST_TEST(auditor.held() == 0);
}

BOOST_AUTO_TEST_CASE(strays_are_released_a_bounded_number_at_a_time) {
  std::vector<ReportedTask> strays;
  strays.reserve(300);
  for (std::int32_t task = 0; task < 300; ++task) {
    strays.push_back({{"ghost"}, task});
  }
  BOOST_TEST(pass({}, {listing(strays)}) == 0);
  BOOST_TEST(pass({30s}, {listing(strays)}) == RollCall::strays_per_node);
  strays.erase(strays.begin(), strays.begin() + RollCall::strays_per_node);
  BOOST_TEST(pass({1s}, {listing(strays)}) == 0);
  BOOST_TEST(pass({30s}, {listing(strays)}) == strays.size());
}

BOOST_AUTO_TEST_CASE(a_stray_is_released_again_at_doubling_intervals_of_up_to_an_hour) {
  std::vector<int> minutes;
  pass({}, {listing({{{"ghost"}}})});
  BOOST_TEST(pass({30s}, {listing({{{"ghost"}}})}) == 1);
  for (int minute = 1; minute <= 200; ++minute) {
    if (pass({1min}, {listing({{{"ghost"}}})}) > 0) {
      minutes.push_back(minute);
    }
  }
  BOOST_TEST(minutes == std::vector({1, 3, 7, 15, 31, 63, 123, 183}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
