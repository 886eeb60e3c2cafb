// A shadow starts from the watched shard's state, and answers its own commands.
#include <boost/test/unit_test.hpp>

#include "tests/runtime/world.hpp"

namespace weir::test {

/// The watched shard has placed a job on one of two cards, and has had no ack yet.
struct Shadowing : World {
  Shadowing() {
    real.send(node("n1", 2));
    real.send(submit("inherited"));
    real.run(1s);
    topics = real.topics;
    config.kafka.prefix = "trial";
    config.shadow.of = "weir";
    watched = &real_journal;
  }

  [[nodiscard]] std::string state_of(std::string_view job) const {
    std::string state;
    for (const Status& status : published<Status>()) {
      state = status.job.name == job ? to_text(status.status.state) : state;
    }
    return state;
  }

  World real;
  ShelfReader real_journal{real.shelf};
};

BOOST_FIXTURE_TEST_SUITE(shadow, Shadowing)

BOOST_AUTO_TEST_CASE(it_goes_on_from_the_watched_state_and_input) {
  send(submit("second"));
  send(submit("third"));
  run(5min);

  BOOST_REQUIRE_EQUAL(published<Place>().size(), 1U);
  BOOST_TEST(state_of("inherited") == "RUNNING");
  BOOST_TEST(state_of("second") == "RUNNING");
  BOOST_TEST(state_of("third") == "WAITING");
  BOOST_TEST(published<Release>().empty());
  BOOST_TEST(decisions.front().header.shard == "trial");
  BOOST_TEST(snapshots().front().tick == 2U);
  BOOST_TEST(entries().front().tick.number == 3U);
}

BOOST_AUTO_TEST_CASE(after_its_first_start_it_needs_only_its_own_journal) {
  run(1s);
  real.shelf.chunks = {"rubbish"};
  send(R"({"finish":{"job":"inherited"}})");
  run(1s);
  BOOST_TEST(state_of("inherited") == "SUCCEEDED");
}

BOOST_AUTO_TEST_CASE(a_real_ack_is_dropped_and_a_finish_loses_its_attempt) {
  send(submit("second"));
  after(1s, [this] {
    send(R"({"ack":{"decision":"4-0","error":"of another shard's command"}})");
    send(R"({"ack":{"decision":"999-0"}})");
    send(R"({"finish":{"job":"second","task":0,"attempt":7}})");
  });
  run(2s);
  BOOST_TEST(published<Reject>().empty());
  BOOST_TEST(state_of("second") == "SUCCEEDED");
  BOOST_TEST(entries().back().tick.events.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_report_counts_only_as_a_sign_of_life) {
  for (Duration at = 1s; at < 2min; at += 10s) {
    after(at, [this] {
      send(R"({"report":{"node":"n1","tasks":[{"job":"placed-elsewhere","attempt":1}]}})");
    });
  }
  run(3min);
  BOOST_TEST(state_of("inherited") == "RUNNING");
  BOOST_TEST(published<Release>().empty());
  BOOST_REQUIRE_EQUAL(published<Notice>().size(), 1U);
  BOOST_TEST(to_text(published<Notice>().front().kind) == "NODE_SUSPECT");
}

BOOST_AUTO_TEST_CASE(a_task_that_is_listed_as_ended_ends_once) {
  for (const Duration at : {1s, 2s}) {
    after(at, [this] {
      send(R"({"report":{"node":"n1","tasks":[{"job":"inherited","attempt":3,"ended":true}]}})");
    });
  }
  run(3s);
  BOOST_TEST(state_of("inherited") == "SUCCEEDED");
  BOOST_TEST(published<Reject>().empty());
}

BOOST_AUTO_TEST_CASE(a_command_that_a_crash_left_unanswered_is_acked_afterwards) {
  // The snapshot, the first tick, and the one that places.
  fates[3] = Fate::committed_unknown_to_us;
  send(submit("second"));
  run(5min);
  BOOST_TEST(take_overs == 2);
  BOOST_TEST(state_of("second") == "RUNNING");
  BOOST_TEST(published<Release>().empty());
}

BOOST_AUTO_TEST_CASE(a_reject_names_its_record_in_a_tick_with_acks_of_its_own) {
  config.engine.events_per_tick = 1;
  send(submit("second"));
  send(R"({"cancel":{"job":"unknown"}})");
  run(1s);
  BOOST_TEST(published<Reject>().at(0).origin == "topic weir.events, partition 0, offset 3");
}

BOOST_AUTO_TEST_CASE(it_may_start_before_the_watched_shard) {
  real.shelf = {};
  run(1s);
  BOOST_TEST(entries().front().tick.number == 1U);
  BOOST_TEST(state_of("inherited") == "RUNNING");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
