// Under a backlog, ticks that decide nothing share a transaction.
#include <boost/test/unit_test.hpp>

#include "tests/runtime/world.hpp"

namespace weir::test {
namespace {

using Sizes = std::vector<std::size_t>;

/// The first two transactions are those of the epoch's first tick, and of the node.
struct Backlog : World {
  Backlog() {
    config.engine.events_per_tick = 2;
    longest_linger = 500ms;
    send(node("n1"));
  }

  /// `texts` replaces some of the samples, by their offset.
  void send_samples_later(int count, const std::map<int, std::string>& texts = {}) {
    after(1s, [this, count, texts] {
      for (int offset = 0; offset < count; ++offset) {
        send(texts.contains(offset) ? texts.at(offset) : R"({"sample":{"node":"n1"}})",
             Input::metrics);
      }
    });
  }

  [[nodiscard]] std::size_t journaled_samples() const {
    std::size_t count = 0;
    for (const JournalEntry& entry : entries()) {
      for (const Event& event : entry.tick.events) {
        count += std::holds_alternative<Sample>(event.payload) ? 1 : 0;
      }
    }
    return count;
  }
};

BOOST_FIXTURE_TEST_SUITE(lingering, Backlog)

BOOST_AUTO_TEST_CASE(a_backlog_is_one_transaction_that_ends_before_the_loop_waits) {
  send_samples_later(8);
  after(1050ms, [this] { BOOST_TEST(journaled_samples() == 8U); });
  run(2s);
  BOOST_TEST(committed_chunks == (Sizes{1, 1, 4}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_decision_or_a_reject_ends_the_transaction) {
  send_samples_later(12, {{2, ping("now")}, {8, "junk"}});
  run(2s);
  BOOST_TEST(committed_chunks == (Sizes{1, 1, 2, 3, 1}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(an_old_transaction_takes_no_further_tick) {
  send_samples_later(12);
  engine_fails = [this](const Tick& tick) {
    freeze(tick.number > 2 ? 300ms : 0ms);
    return false;
  };
  run(5s);
  BOOST_TEST(committed_chunks == (Sizes{1, 1, 3, 3}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(the_ticks_of_an_aborted_transaction_are_all_taken_again) {
  send_samples_later(8);
  fates[3] = Fate::aborted;
  run(5s);
  BOOST_TEST(take_overs == 2);
  BOOST_TEST(journaled_samples() == 8U);
}

BOOST_AUTO_TEST_CASE(a_poisoned_record_is_found_behind_ticks_that_were_not_yet_committed) {
  send_samples_later(12, {{7, submit("poison")}});
  engine_fails = [](const Tick& tick) {
    return std::ranges::any_of(tick.events, [](const Event& event) {
      return std::holds_alternative<Submit>(event.payload);
    });
  };
  run(20s);
  BOOST_REQUIRE_EQUAL(published<Reject>().size(), 1U);
  BOOST_TEST(published<Reject>().front().job.name == "poison");
  BOOST_TEST(journaled_samples() == 11U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
