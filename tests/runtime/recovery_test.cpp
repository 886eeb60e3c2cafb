// Restarts, failed commits and a failing engine lose nothing and repeat nothing.
#include <boost/test/unit_test.hpp>

#include <random>

#include "tests/runtime/world.hpp"

namespace weir::test {
namespace {

bool holds_job(const Tick& tick, std::string_view name) {
  return std::ranges::any_of(tick.events, [&](const Event& event) {
    const auto* submitted = std::get_if<Submit>(&event.payload);
    return submitted != nullptr && submitted->job->key.name == name;
  });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(recovery, World)

BOOST_AUTO_TEST_CASE(a_restart_keeps_the_booking_and_raises_the_epoch) {
  send(node("n1"));
  send(submit("first"));
  run(1s);
  send(submit("first"));
  send(submit("second"));
  run(1s);

  BOOST_TEST(published<Place>().size() == 1U);
  const Status last = published<Status>().back();
  BOOST_TEST(last.job.name == "second");
  BOOST_TEST(to_text(last.status.reason) == "NO_FIT");
  BOOST_TEST(decisions.front().header.epoch == 1U);
  BOOST_TEST(decisions.back().header.epoch == 2U);
}

BOOST_AUTO_TEST_CASE(each_epoch_opens_with_a_tick_that_carries_the_configured_policy) {
  send(ping("a"));
  run(1s);
  config.policy.placement.ack_timeout = 7s;
  run(1s);

  const auto journal = entries();
  BOOST_REQUIRE_EQUAL(journal.size(), 3U);
  BOOST_TEST((journal[0].tick.policy == Policy{}));
  BOOST_TEST(!journal[1].tick.policy);
  BOOST_TEST((journal[2].tick.policy == config.policy));
  BOOST_TEST(journal[2].tick.number == 3U);
}

BOOST_AUTO_TEST_CASE(an_aborted_tick_is_decided_again) {
  fates[2] = Fate::aborted;
  send(node("n1"));
  send(submit("train"));
  run(2s);

  BOOST_TEST(take_overs == 2);
  BOOST_TEST(published<Place>().size() == 1U);
  BOOST_TEST(decisions.front().header.epoch == 2U);
}

BOOST_AUTO_TEST_CASE(a_commit_that_succeeded_unknown_to_us_is_not_repeated) {
  fates[2] = Fate::committed_unknown_to_us;
  send(node("n1", 2));
  send(submit("train"));
  send(ping("once"));
  run(2s);

  BOOST_TEST(take_overs == 2);
  BOOST_TEST(published<Place>().size() == 1U);
  BOOST_TEST(published<Pong>().size() == 1U);
}

BOOST_AUTO_TEST_CASE(random_commit_failures_answer_each_record_once_and_in_order) {
  constexpr std::size_t count = 40;
  for (unsigned seed = 1; seed <= 5; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    World world;
    std::mt19937 random{seed};
    for (int commit = 1; commit <= 30; ++commit) {
      world.fates[commit] = std::array{Fate::committed, Fate::committed, Fate::aborted,
                                       Fate::committed_unknown_to_us}[random() % 4];
    }
    world.config.engine.events_per_tick = 7;
    world.send(node("n1", count));
    for (std::size_t index = 0; index < count; ++index) {
      world.send(submit(std::to_string(index)));
      world.send("broken");
      world.send(ping(std::to_string(index)));
    }
    world.config.policy.placement.ack_timeout = 1h;
    world.run(3min);

    BOOST_TEST(world.published<Place>().size() == count);
    BOOST_TEST(world.published<Reject>().size() == count);
    const auto pongs = world.published<Pong>();
    BOOST_REQUIRE_EQUAL(pongs.size(), count);
    for (std::size_t index = 0; index < count; ++index) {
      BOOST_TEST(pongs[index].text == std::to_string(index));
    }
  }
}

BOOST_AUTO_TEST_CASE(commits_that_keep_failing_are_tried_ever_less_often) {
  for (int commit = 1; commit < 1000; ++commit) {
    fates[commit] = Fate::aborted;
  }
  run(1min);
  // Pauses of 0.1s doubling to 6.4s take 12.7s; five of 10s pass the minute.
  BOOST_TEST(take_overs == 12);
}

BOOST_AUTO_TEST_CASE(a_fenced_owner_does_not_take_the_shard_back) {
  fates[2] = Fate::fenced;
  mandate_survives_doubt = false;
  after(1s, [this] { journal_disturbed = true; });
  after(5s, [this] { BOOST_TEST(!claimed); });
  run(1min);
  BOOST_TEST(doubts == 1);
  BOOST_TEST(take_overs == 1);
}

BOOST_AUTO_TEST_CASE(a_missing_tick_is_refused) {
  after(1s, [this] { send(ping("a")); });
  after(2s, [this] { send(ping("b")); });
  run(3s);
  shelf.chunks.erase(shelf.chunks.begin() + 1);
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("tick 3 where tick 2 belongs"));
  shelf.chunks.erase(shelf.chunks.begin());
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("tick 3 where tick 1 belongs"));
}

BOOST_AUTO_TEST_CASE(a_journal_that_ends_within_a_tick_is_refused) {
  run(1s);
  run(1s);
  const auto pieces = encode_journal_entry(entries().back(), 64);
  shelf.chunks.back() = pieces.front();
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("middle of tick 2"));
  shelf.chunks = encode_journal_entry(JournalEntry{.tick = {.number = 1, .policy = Policy{}}}, 64);
  shelf.chunks.pop_back();
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("middle of its first tick"));
}

BOOST_AUTO_TEST_CASE(a_journal_that_forgets_a_committed_tick_is_refused) {
  fates[2] = Fate::aborted;
  after(1s, [this] {
    shelf.chunks.clear();
    send(ping("a"));
  });
  BOOST_CHECK_EXCEPTION(run(2s), JournalError, saying("before its tick 1: it was deleted"));
}

BOOST_AUTO_TEST_CASE(an_event_that_keeps_failing_its_tick_is_found_and_rejected_alone) {
  engine_fails = [](const Tick& tick) { return holds_job(tick, "poison"); };
  send(node("n1", 64));
  for (int index = 1; index < 64; ++index) {
    send(submit(index == 41 ? "poison" : std::to_string(index)));
  }
  run(5s);

  BOOST_TEST(published<Place>().size() == 62U);
  const auto rejects = published<Reject>();
  BOOST_REQUIRE_EQUAL(rejects.size(), 1U);
  BOOST_TEST(rejects[0].origin == "topic weir.events, partition 0, offset 41");
  BOOST_TEST(rejects[0].job.name == "poison");
  // The start, at most six halvings of 64 records, and three strikes.
  BOOST_TEST(take_overs <= 10);
  for (const JournalEntry& entry : entries()) {
    BOOST_TEST(!holds_job(entry.tick, "poison"));
  }
}

BOOST_AUTO_TEST_CASE(a_passing_failure_rejects_nothing) {
  int failures = 2;
  engine_fails = [&](const Tick& tick) { return holds_job(tick, "train") && failures-- > 0; };
  send(node("n1"));
  after(1s, [this] { send(submit("train")); });
  run(5s);

  BOOST_TEST(take_overs == 3);
  BOOST_TEST(published<Place>().size() == 1U);
  BOOST_TEST(published<Reject>().empty());
}

BOOST_AUTO_TEST_CASE(an_engine_that_fails_on_its_own_state_ends_the_process) {
  config.policy.placement.ack_timeout = 1s;
  engine_fails = [](const Tick& tick) { return tick.events.empty() && !tick.policy; };
  send(node("n1"));
  send(submit("train"));
  BOOST_CHECK_THROW(run(1min), EngineFailure);
  BOOST_TEST(take_overs == 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
