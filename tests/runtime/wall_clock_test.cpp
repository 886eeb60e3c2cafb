// A wall clock that jumps neither ages samples nor stops them from being heard.
#include <boost/test/unit_test.hpp>

#include "runtime/wall_clock.hpp"
#include "tests/runtime/world.hpp"

namespace weir::test {

/// A link is sampled every 5 s, and turns stale after 20 s.
struct Sampled : World {
  Sampled() {
    config.policy.channel.stale_after = 20s;
    config.journal.snapshot_interval = 24h * 365;
    send(node("n1", 8));
  }

  /// With `jumps_too`, the sender's clock is as wrong as Weir's.
  void sample(Duration length, bool jumps_too) {
    for (Duration at{}; at < length; at += 5s) {
      after(at, [this, jumps_too] {
        send(R"({"sample":{"node":"n1","links":[{"name":"eth0","used_bps":)" + used + "}]}}",
             Input::metrics);
        *topics[1].back().timestamp += jumps_too ? wall_error : Duration{};
      });
    }
  }

  void submit_at(Duration at, const std::string& job) {
    after(at, [this, job] {
      send(R"({"submit":{"job":")" + job + R"(","resources":{"gpu":"1","bandwidth":"2G"}}})");
    });
    after(at + 1s, [this, job] {
      const auto places = published<Place>();
      const bool placed = !places.empty() && places.back().job->key.name == job;
      verdicts.push_back(job + (placed ? " placed" : " waits"));
      send(R"({"cancel":{"job":")" + job + "\"}}");
    });
  }

  std::string used = "1e9";
  std::vector<std::string> verdicts;
};

BOOST_AUTO_TEST_SUITE(wall_clock)

BOOST_AUTO_TEST_CASE(samples_count_during_a_jump_and_after_its_end) {
  for (const Duration jump : {Duration{24h}, Duration{-24h}, Duration{3min}}) {
    for (const Duration length : {2min, 15min}) {
      for (const bool jumps_too : {false, true}) {
        BOOST_TEST_INFO_SCOPE(to_text(length) << ", " << jump.count() << ", " << jumps_too);
        Sampled world;
        world.sample(length + 4min, jumps_too);
        world.after(11s, [&] { world.wall_error = jump; });
        world.submit_at(length, "during");
        world.after(length + 11s, [&] { world.wall_error = {}; });
        world.submit_at(length + 1min, "after");
        world.after(length + 2min, [&] { world.used = "25e9"; });
        world.submit_at(length + 3min, "congested");
        world.after(length + 190s, [&] { world.used = "1e9"; });
        world.submit_at(length + 5min, "stale");
        world.run(length + 6min);

        BOOST_TEST(world.verdicts == (std::vector<std::string>{"during placed", "after placed",
                                                               "congested waits", "stale waits"}),
                   boost::test_tools::per_element());
        BOOST_TEST(world.published<Reject>().empty());
        const auto journal = world.entries();
        BOOST_TEST(std::ranges::is_sorted(journal, {}, [](auto& e) { return e.tick.now.wall; }));
        if (length == 2min || !jumps_too) {
          const Duration error = world.wall() - journal.back().tick.now.wall;
          BOOST_TEST((error >= 0s && error <= 1min));
        }
      }
    }
  }
}

BOOST_FIXTURE_TEST_CASE(samples_count_after_a_restart_on_a_journal_from_the_future, Sampled) {
  wall_error = 24h;
  run(1s);
  wall_error = {};
  sample(2min, false);
  submit_at(1min, "fresh");
  run(2min);
  BOOST_TEST(verdicts.at(0) == "fresh placed");
  BOOST_TEST(published<Reject>().empty());
}

BOOST_AUTO_TEST_CASE(a_lasting_jump_is_followed_and_a_lead_is_worked_off) {
  WallClock clock;
  const auto advance = [&](Duration steady, Duration error) {
    clock.advance(start_of_test + steady + error, steady);
    return clock.now() - start_of_test - steady;
  };
  BOOST_TEST((advance(0s, 0s) == 0s));
  BOOST_TEST((advance(1s, 1s) == 1s));
  BOOST_TEST((advance(1min, 1h) == 1s));
  BOOST_TEST((advance(10min, 1h) == 1s));
  BOOST_TEST((advance(11min, 1h) == 1h));
  BOOST_TEST((advance(12min, 0s) == 1h));
  BOOST_TEST((advance(22min, 0s) == 59min));
  BOOST_TEST((advance(32min, 0s) == 58min));
  BOOST_TEST((advance(11h, 0s) == 0s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
