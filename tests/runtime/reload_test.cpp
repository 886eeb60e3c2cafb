// A new policy is a tick, and a bad one a reject.
#include <boost/test/unit_test.hpp>

#include "tests/runtime/world.hpp"

namespace weir::test {

BOOST_FIXTURE_TEST_SUITE(reload, World)

BOOST_AUTO_TEST_CASE(a_changed_policy_is_one_tick_and_takes_effect) {
  send(node("n1"));
  after(1s, [this] { config.policy.placement.ack_timeout = 2s; });
  after(2s, [this] { send(submit("train")); });
  run(5s);

  const auto journal = entries();
  BOOST_TEST(std::ranges::count_if(journal, [](auto& each) { return !!each.tick.policy; }) == 2);
  BOOST_TEST((journal.at(2).tick.policy == config.policy));
  BOOST_TEST(journal.back().tick.epoch == 1U);
  BOOST_TEST(published<Release>().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_new_owner_with_a_bad_file_keeps_the_policy_of_the_journal) {
  config.policy.placement.ack_timeout = 2s;
  run(1s);
  const Policy in_force = std::exchange(config.policy, {});
  policy_fault = Reject{.origin = "weir.yaml", .message = "bad"};
  run(1s);
  BOOST_TEST(entries().back().tick.epoch == 2U);
  BOOST_TEST((entries().back().tick.policy == in_force));
}

BOOST_AUTO_TEST_CASE(reading_the_same_policy_again_writes_nothing) {
  after(1s, [this] { ++policy_reading; });
  run(2s);
  BOOST_TEST(entries().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_fault_is_published_once_for_each_reading_whatever_becomes_of_the_commit) {
  for (const Fate fate : {Fate::committed, Fate::aborted, Fate::committed_unknown_to_us}) {
    World world;
    world.fates[2] = fate;
    for (const Duration at : {1s, 3s}) {
      world.after(at, [&] {
        world.policy_fault = Reject{.origin = "weir.yaml", .message = "bad"};
        ++world.policy_reading;
      });
    }
    world.run(5s);
    const auto rejects = world.published<Reject>();
    BOOST_REQUIRE_EQUAL(rejects.size(), 2U);
    BOOST_TEST(rejects[0].origin == "weir.yaml");
  }
}

BOOST_AUTO_TEST_CASE(a_fault_has_an_id_of_its_own_beside_other_decisions) {
  after(1s, [this] {
    policy_fault = Reject{.origin = "weir.yaml", .message = "bad"};
    send("broken");
    send(ping("a"));
  });
  run(2s);
  BOOST_REQUIRE_EQUAL(decisions.size(), 3U);
  BOOST_TEST(to_text(decisions[0].decision.id) == "2-1");
  BOOST_TEST(to_text(decisions[1].decision.id) == "2-2");
  BOOST_TEST(to_text(decisions[2].decision.id) == "2-0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
