// A node is lost only for its own silence, never for that of Weir or Kafka.
#include <boost/test/unit_test.hpp>

#include "tests/runtime/world.hpp"

namespace weir::test {

/// One node, too few for a hold, under the default policy.
struct WatchedNode : World {
  WatchedNode() { send(node("n1")); }

  /// Every ten seconds, `until` included.
  void report_between(Duration from, Duration until) {
    for (Duration at = from; at <= until; at += 10s) {
      after(at, [this] { send(R"({"report":{"node":"n1"}})", Input::metrics); });
    }
  }

  /// The only notices are those that the silence after this last report earns.
  void check_lost_only_after(Duration last_report) const {
    std::vector<Duration> silences;
    for (const auto& [header, decision] : decisions) {
      if (std::holds_alternative<Notice>(decision.payload)) {
        silences.push_back(
            std::chrono::floor<std::chrono::seconds>(header.time - start_of_test - last_report));
      }
    }
    BOOST_REQUIRE((silences == std::vector<Duration>{30s, 5min}));
    BOOST_TEST(to_text(published<Notice>().back().kind) == "NODE_LOST");
  }
};

BOOST_FIXTURE_TEST_SUITE(silence, WatchedNode)

// In each outage the node has been silent for 25 s before, and takes 25 s to reconnect.

BOOST_AUTO_TEST_CASE(ten_minutes_without_kafka) {
  report_between(5s, 35s);
  after(1min, [this] { set_reachable(false); });
  after(11min, [this] { set_reachable(true); });
  report_between(11min + 25s, 11min + 55s);
  run(18min);
  check_lost_only_after(11min + 55s);
}

BOOST_AUTO_TEST_CASE(ten_minutes_frozen) {
  report_between(5s, 35s);
  after(1min, [this] { freeze(10min); });
  report_between(11min + 25s, 11min + 55s);
  run(18min);
  check_lost_only_after(11min + 55s);
}

BOOST_AUTO_TEST_CASE(ten_minutes_without_a_process) {
  report_between(5s, 35s);
  report_between(11min + 25s, 11min + 55s);
  run(1min);
  freeze(10min);
  run(7min);
  check_lost_only_after(11min + 55s);
}

BOOST_AUTO_TEST_CASE(a_wall_clock_that_jumps_by_a_day_and_stays_there) {
  report_between(5s, 30min);
  after(1min, [this] { wall_error = 24h; });
  after(15min, [this] { wall_error = -24h; });
  run(30min);
  BOOST_TEST(published<Notice>().empty());
  run(6min);
  BOOST_REQUIRE_EQUAL(published<Notice>().size(), 2U);
  BOOST_TEST(to_text(published<Notice>().back().kind) == "NODE_LOST");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
