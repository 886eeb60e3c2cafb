// Silence counts only while Weir could have heard something.
#include <boost/test/unit_test.hpp>

#include "tests/runtime/world.hpp"

namespace weir::test {

/// A `place` is out, and its ack is due within five seconds.
struct AwaitingAck {
  AwaitingAck() {
    world.config.policy.placement.ack_timeout = 5s;
    world.send(node("n1"));
    world.send(submit("train"));
  }

  /// When the first `release` was published, in seconds of the test; -1 if none was.
  [[nodiscard]] double timed_out_at() const {
    for (const auto& [header, decision] : world.decisions) {
      if (std::holds_alternative<Release>(decision.payload)) {
        return std::chrono::duration<double>(header.time - start_of_test).count();
      }
    }
    return -1;
  }

  void check_timed_out_near(double seconds) const {
    BOOST_TEST(timed_out_at() >= seconds);
    BOOST_TEST(timed_out_at() <= seconds + 0.5);
  }

  World world;
};

BOOST_FIXTURE_TEST_SUITE(clocks, AwaitingAck)

BOOST_AUTO_TEST_CASE(an_idle_shard_ticks_only_for_its_timers) {
  world.run(5500ms);
  check_timed_out_near(5);
  // The policy, the placement and the time-out.
  BOOST_TEST(world.entries().size() == 3U);
}

BOOST_AUTO_TEST_CASE(an_outage_does_not_count_even_where_a_deadline_falls_in_its_first_moment) {
  world.after(4500ms, [&] { world.set_reachable(false); });
  world.after(64500ms, [&] { world.set_reachable(true); });
  world.run(70s);
  check_timed_out_near(65);
}

BOOST_AUTO_TEST_CASE(a_frozen_process_times_nothing_out) {
  world.after(2s, [&] { world.freeze(1h); });
  world.run(1h + 10s);
  check_timed_out_near(3605);
}

BOOST_AUTO_TEST_CASE(a_restart_goes_on_from_the_last_tick) {
  world.after(3s, [&] { world.send(ping("a")); });
  world.run(3100ms);
  world.freeze(1h);
  world.run(10s);
  check_timed_out_near(3605);
}

BOOST_AUTO_TEST_CASE(a_steady_stream_that_leaves_no_pause_does_not_stop_the_clock) {
  world.config.engine.events_per_tick = 5;
  world.commit_time = 100ms;
  for (Duration at{}; at < 7s; at += 20ms) {
    world.after(at, [&] { world.send(ping("busy")); });
  }
  world.run(7s);
  check_timed_out_near(5);
}

BOOST_AUTO_TEST_CASE(an_ack_behind_a_backlog_is_in_time) {
  world.config.engine.events_per_tick = 2;
  world.commit_time = 500ms;
  world.after(2s, [&] {
    for (int index = 0; index < 60; ++index) {
      world.send(ping("backlog"));
    }
    const auto place = std::ranges::find_if(world.decisions, [](const auto& each) {
      return std::holds_alternative<Place>(each.decision.payload);
    });
    world.send(R"({"ack":{"decision":")" + to_text(place->decision.id) + "\"}}");
  });
  world.run(30s);
  BOOST_TEST(timed_out_at() == -1);
  BOOST_TEST(to_text(world.published<Status>().back().status.state) == "RUNNING");
}

BOOST_AUTO_TEST_CASE(a_backlog_of_metrics_stops_only_their_clock) {
  world.config.engine.events_per_tick = 2;
  world.commit_time = 200ms;
  for (int index = 0; index < 100; ++index) {
    world.send(R"({"sample":{"node":"n1"}})", Input::metrics);
  }
  world.run(8s);
  check_timed_out_near(5.2);
  BOOST_TEST((world.entries().back().tick.now.metrics <= EngineTime{tolerated_lag}));
}

BOOST_AUTO_TEST_CASE(a_wall_clock_that_jumps_moves_no_other_and_never_runs_backwards) {
  world.after(1s, [&] {
    world.wall_error = 24h;
    world.send(ping("ahead"));
  });
  world.after(2s, [&] {
    world.wall_error = -24h;
    world.send(ping("behind"));
  });
  world.run(3s);
  world.run(1s);

  BOOST_TEST(timed_out_at() == -1);
  const auto journal = world.entries();
  BOOST_TEST(journal.size() == 5U);
  BOOST_TEST(std::ranges::is_sorted(journal, {}, [](auto& each) { return each.tick.now.wall; }));
  BOOST_TEST(std::ranges::is_sorted(journal, {}, [](auto& each) { return each.tick.now.engine; }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
