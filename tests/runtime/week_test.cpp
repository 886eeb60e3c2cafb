// Neither the state nor the journal grows with the past.
#include <boost/test/unit_test.hpp>

#include <numeric>

#include "tests/runtime/churn.hpp"
#include "tests/runtime/world.hpp"

namespace weir::test {

BOOST_AUTO_TEST_CASE(the_state_and_the_journal_stay_flat_over_a_week) {
  World world;
  Churn churn{20min};
  churn.config.journal = {.retention = 6h, .snapshot_interval = 3h};
  churn.config.policy.placement.remember_ended = 2h;
  std::vector<std::size_t> state_bytes;
  std::vector<std::size_t> journal_bytes;
  churn.run(world, 7 * 24, [&](int hour) {
    if (hour % 24 == 0) {
      state_bytes.push_back(encode_image(*world.snapshots().back().image).size());
      journal_bytes.push_back(std::transform_reduce(world.shelf.chunks.begin(),
                                                    world.shelf.chunks.end(), std::size_t{0},
                                                    std::plus{}, std::ranges::size));
    }
  });

  // 504 rounds of 4 jobs; all but the last 40 or so have ended.
  BOOST_TEST(churn.placed > 1800);
  BOOST_TEST(churn.ended > 1950);
  BOOST_TEST(churn.refused == 0);
  BOOST_TEST(world.take_overs == 1);
  // Two bytes left behind by each job, or twenty by each node, would pass the limit.
  BOOST_REQUIRE_EQUAL(state_bytes.size(), 7U);
  BOOST_TEST(state_bytes.back() < state_bytes.front() + 2500);
  BOOST_TEST(journal_bytes.back() < journal_bytes.front() * 5 / 4);
}

}  // namespace weir::test
