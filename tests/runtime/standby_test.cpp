// A process without the mandate follows the journal, and writes nothing.
#include <boost/test/unit_test.hpp>

#include "tests/runtime/world.hpp"

namespace weir::test {

/// Another process has booked the only card, and taken three snapshots.
struct Following : World {
  Following() {
    owner.config.journal.snapshot_interval = 10s;
    owner.config.policy.placement.ack_timeout = 1h;
    owner.send(node("n1"));
    owner.send(submit("first"));
    for (int count = 1; count <= 10; ++count) {
      owner.after(count * 4s, [this] { owner.send(ping("tick")); });
    }
    owner.run(41s);
    config = owner.config;
    topics = owner.topics;
    shelf.chunks.assign(owner.shelf.chunks.begin(), owner.shelf.chunks.begin() + 1);
    mandate = false;
  }

  void check_took_over() {
    BOOST_TEST(take_overs == 1);
    BOOST_TEST(published<Pong>().empty());
    BOOST_TEST(to_text(published<Status>().at(0).status.reason) == "NO_FIT");
    BOOST_TEST(decisions.back().header.epoch == 2U);
    BOOST_TEST(decisions.back().header.tick == 14U);
  }

  void give_mandate() {
    BOOST_TEST(take_overs == 0);
    mandate = true;
    send(submit("second"));
  }

  World owner;
};

BOOST_FIXTURE_TEST_SUITE(standby, Following)

BOOST_AUTO_TEST_CASE(it_takes_over_from_memory) {
  const std::int64_t latest = owner.snapshots().back().position;
  after(1s, [this] { shelf = owner.shelf; });
  after(2s, [this] {
    std::ranges::fill(shelf.chunks, "no longer needed");
    give_mandate();
  });
  run(2500ms);
  check_took_over();
  BOOST_TEST(label_of(shelf.chunks.back()).base == latest);
}

BOOST_AUTO_TEST_CASE(it_knows_the_snapshots_that_passed) {
  after(1s, [this] { shelf = owner.shelf; });
  after(1min, [this] { give_mandate(); });
  run(61s);
  BOOST_TEST(snapshots().size() == 4U);
  BOOST_TEST((snapshots().back().earlier.at(1) == owner.snapshots().back().earlier.at(1)));
  BOOST_TEST(snapshots().back().earlier.size() == 3U);
}

BOOST_AUTO_TEST_CASE(overtaken_by_a_trim_it_starts_again_from_the_latest_snapshot) {
  after(1s, [this] {
    shelf = owner.shelf;
    shelf.trim(owner.snapshots().at(1).position);
  });
  after(2s, [this] { give_mandate(); });
  run(3s);
  check_took_over();
}

BOOST_AUTO_TEST_CASE(it_stops_when_the_journal_vanishes) {
  after(1s, [this] { shelf = {}; });
  BOOST_CHECK_THROW(run(1min), JournalError);
  BOOST_TEST(take_overs == 0);
}

BOOST_AUTO_TEST_CASE(an_owner_that_loses_the_mandate_resigns_and_may_come_back) {
  shelf = owner.shelf;
  mandate = true;
  after(1s, [this] { mandate = false; });
  after(2s, [this] { send(ping("waits")); });
  after(3s, [this] {
    BOOST_TEST(!claimed);
    BOOST_TEST(decisions.empty());
    mandate = true;
  });
  run(4s);
  BOOST_TEST(published<Pong>().size() == 1U);
  BOOST_TEST(decisions.back().header.epoch == 3U);
  BOOST_TEST(doubts == 0);
  BOOST_TEST(!claimed);
}

BOOST_AUTO_TEST_CASE(after_a_failed_commit_it_claims_only_with_a_fresh_mandate) {
  mandate = true;
  mandate_survives_doubt = false;
  fates[1] = Fate::aborted;
  run(1min);
  BOOST_TEST(take_overs == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
