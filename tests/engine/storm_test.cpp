// Congestion that keeps changing sides must not make a task chase it.
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include "runtime/replayer.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

BOOST_DATA_TEST_CASE(links_that_trade_congestion_cause_at_most_one_migration_a_cooldown,
                     boost::unit_test::data::make({2, 3, 5, 8}), seconds_a_side) {
  Engine engine;
  std::vector<WallTime> starts;
  Replayer replayer(engine, {.auto_ack = true},
                    [&](const auto& tick, const auto& outcome, const auto&) {
                      for (const Decision& decision : outcome.decisions) {
                        const auto* migrate = std::get_if<Migrate>(&decision.payload);
                        if (migrate != nullptr && migrate->step == Step::precopy) {
                          starts.push_back(tick->now.wall);
                        }
                      }
                    });
  replayer.add(Event{at(0s), SetLink{{"rack", "default", gigabits(400)}}});
  for (const char* name : {"n0", "n1"}) {
    replayer.add(Event{.payload = SetNode{std::make_shared<NodeSpec>(gpu_node(name, 1))}});
  }
  JobSpec job{
      .key = {"job"}, .demand = demand_for({}, whole_card, gigabits(5)), .migratable = true};
  job.demand.max_delay = 5ms;
  replayer.add(Event{.payload = Submit{std::make_shared<JobSpec>(job)}});

  for (int step = 1; step <= 1200; ++step) {
    for (const int node : {0, 1}) {
      const bool congested = step / 2 / seconds_a_side % 2 == node;
      const LinkSample link{"eth0", gigabits(congested ? 24 : 6), 0, congested ? 20ms : 1ms};
      replayer.add(Event{at(step * 500ms), Sample{"n" + std::to_string(node), {link}}});
    }
  }
  replayer.flush();

  BOOST_TEST(starts.size() >= 2);
  for (std::size_t index = 1; index < starts.size(); ++index) {
    BOOST_TEST((starts[index] - starts[index - 1] >= MigrationPolicy{}.cooldown));
  }
}

}  // namespace
}  // namespace weir::test
