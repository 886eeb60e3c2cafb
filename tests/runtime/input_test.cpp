// Records become ticks within their budgets, and what cannot be used becomes a reject.
#include <boost/test/unit_test.hpp>

#include "runtime/rejects.hpp"
#include "tests/runtime/world.hpp"

namespace weir::test {
namespace {

constexpr const char* bare_sample = R"({"sample":{"node":"n1"}})";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(input, World)

BOOST_AUTO_TEST_CASE(rejects_come_first_in_input_order_and_stay_out_of_the_journal) {
  send(node("n1"));
  send(R"({"cancel":{"job":"unknown"}})");
  send("{broken");
  send(submit("train"));
  run(1s);

  const auto rejects = published<Reject>();
  BOOST_REQUIRE_EQUAL(rejects.size(), 2U);
  BOOST_TEST(rejects[0].origin == "topic weir.events, partition 0, offset 1");
  BOOST_TEST(rejects[1].origin == "topic weir.events, partition 0, offset 2");
  BOOST_TEST(std::holds_alternative<Reject>(decisions[1].decision.payload));
  BOOST_TEST(published<Place>().size() == 1U);
  const auto others = static_cast<std::uint32_t>(decisions.size() - 2);
  BOOST_TEST(decisions[0].decision.id.index == others);
  BOOST_TEST(decisions[1].decision.id.index == others + 1);
  BOOST_TEST(entries().back().tick.events.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_record_that_says_nothing_is_rejected) {
  send("{}");
  send(R"({"submit":null})");
  send(R"({"time":"2026-01-05T00:00:00Z"})");
  run(1s);

  const auto rejects = published<Reject>();
  BOOST_REQUIRE_EQUAL(rejects.size(), 2U);
  BOOST_TEST(rejects[0].message == "the record has no payload");
  BOOST_TEST(rejects[1].origin == "topic weir.events, partition 0, offset 1");
}

BOOST_AUTO_TEST_CASE(a_flood_is_summed_up_and_the_allowance_comes_back) {
  commit_time = 0s;
  for (int index = 0; index < 2500; ++index) {
    send("junk");
  }
  send(ping("behind the flood"));
  after(2s, [this] {
    for (int index = 0; index < 500; ++index) {
      send("junk");
    }
  });
  run(3s);

  const auto rejects = published<Reject>();
  BOOST_REQUIRE_EQUAL(rejects.size(), 1000U + 1 + 200 + 1);
  BOOST_TEST(rejects[1000].message.starts_with(
      "1500 more records were rejected, from topic weir.events, partition 0, offset 1000 to topic "
      "weir.events, partition 0, offset 2499"));
  BOOST_TEST(rejects.back().message.starts_with("300 more records"));
  BOOST_TEST(published<Pong>().size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_earliest_rejects_are_kept_in_whatever_order_they_are_added) {
  Rejects rejects{2};
  for (const unsigned line : {7U, 9U, 2U, 8U, 1U}) {
    rejects.add(line, Reject{.origin = "line " + std::to_string(line), .message = "bad"});
  }
  const auto list = rejects.decisions(4, 10);
  BOOST_REQUIRE_EQUAL(list.size(), 3U);
  BOOST_TEST(std::get<Reject>(list[1].payload).origin == "line 2");
  BOOST_TEST(to_text(list[2].id) == "4-12");
  BOOST_TEST(std::get<Reject>(list[2].payload).message ==
             "3 more records were rejected, from line 7 to line 9; the first: bad");
}

BOOST_AUTO_TEST_CASE(lost_input_is_published) {
  topics[0].push_back({.origin = {"weir.events", 0, 5}, .resumed_at = 9});
  run(1s);
  BOOST_TEST(published<Reject>().at(0).message ==
             "offsets 5 to 8 expired or were deleted before Weir read them");
}

BOOST_AUTO_TEST_CASE(no_event_is_later_than_its_tick) {
  send(node("n1"));
  send(bare_sample);
  send(bare_sample);
  topics[0].back().timestamp = start_of_test + 24h;
  send(R"({"time":"2026-01-05T00:05:00Z","sample":{"node":"n1"}})");
  send(R"({"time":"2026-01-05T00:06:30Z","sample":{"node":"n1"}})");
  send(R"({"time":"2099-01-01T00:00:00Z","ping":"clamped"})");
  send(R"({"time":"2020-01-01T00:00:00Z","ping":"kept"})");
  freeze(1min);
  run(1s);

  const Tick tick = entries().back().tick;
  BOOST_REQUIRE_EQUAL(tick.events.size(), 6U);
  BOOST_TEST((tick.now.wall < start_of_test + 61s));
  BOOST_TEST(!tick.events[0].time);
  BOOST_TEST((tick.events[1].time == start_of_test));
  for (const std::size_t index : {2U, 3U, 4U}) {
    BOOST_TEST((tick.events[index].time == tick.now.wall));
  }
  BOOST_TEST((tick.events[5].time < start_of_test));
  const Reject reject = published<Reject>().at(0);
  BOOST_TEST(reject.field == "time");
  BOOST_TEST(reject.origin.ends_with("offset 4"));
}

BOOST_AUTO_TEST_CASE(under_load_metrics_wait_for_events_and_nothing_is_read_ahead) {
  config.engine.events_per_tick = 10;
  for (int index = 0; index < 25; ++index) {
    send(bare_sample, Input::metrics);
    send(index == 24 ? node("n1") : ping("first"));
  }
  run(1s);

  BOOST_TEST(most_in_hand == 10U);
  std::vector<std::int64_t> metrics_read;
  for (const JournalEntry& entry : entries()) {
    metrics_read.push_back(entry.positions.at(1).next_offset);
  }
  BOOST_TEST(metrics_read == (std::vector<std::int64_t>{0, 0, 0, 5, 15, 25}),
             boost::test_tools::per_element());
  BOOST_TEST(published<Reject>().empty());
}

BOOST_AUTO_TEST_CASE(large_records_close_a_tick_by_their_bytes) {
  for (int index = 0; index < 20; ++index) {
    send(std::string(bytes_per_tick / 8, 'x'));
  }
  run(1s);
  BOOST_TEST(most_in_hand == 8U);
  BOOST_TEST(published<Reject>().size() == 20U);
}

BOOST_AUTO_TEST_CASE(either_topic_may_carry_any_event) {
  send(node("n1"), Input::metrics);
  send(submit("train"), Input::metrics);
  send(bare_sample);
  run(1s);
  BOOST_TEST(published<Place>().size() == 1U);
  BOOST_TEST(published<Reject>().empty());
}

BOOST_AUTO_TEST_CASE(work_that_is_carried_over_needs_no_further_event) {
  config.policy.placement.tasks_per_tick = 2;
  send(node("n1", 7));
  send(R"({"submit":{"job":"wide","tasks":7,"resources":{"gpu":"1"}}})");
  run(1s);
  BOOST_TEST(published<Place>().size() == 7U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
