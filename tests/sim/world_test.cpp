#include "sim/scenario/world.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "sim/scenario/report.hpp"
#include "tests/sim/scenario_text.hpp"

namespace weir::scenario {
BOOST_AUTO_TEST_SUITE(world)

namespace {

RunResult run_weir(const Scenario& scenario, std::uint64_t seed = 1) {
  return run_world(scenario, {scenario.policy}, seed);
}

RunResult run_static(const Scenario& scenario, double limit, std::uint64_t seed = 1) {
  return run_world(scenario, {scenario.policy, limit}, seed);
}

double load_on(const RunResult& run, std::size_t link) {
  double bits = 0;
  for (const Slice& slice : run.slices) {
    bits += slice.link_load[link];
  }
  return bits;
}

/// From 20 s on, 8G of foreign traffic is on the host that the task starts on.
const std::pair<std::string, std::string> neighbour{
    "[]", "[{links: host-1/uplink, rate: 8G, shape: {points: [[20s, 0], [20s, 1]]}}]"};

}  // namespace

BOOST_AUTO_TEST_CASE(a_task_is_served_from_when_its_agent_has_started_it) {
  const RunResult run = run_weir(load_small());
  BOOST_CHECK((run.totals == Totals{.offered = 400e9,
                                    .carried = 392e9,
                                    .unserved = 8e9,
                                    .useful = 392e9,
                                    .running = 98,
                                    .waiting = 2}));
  BOOST_CHECK_CLOSE(run.delays.quantile(0.99), 100e-6, 0.51);
}

BOOST_AUTO_TEST_CASE(traffic_outside_its_limits_is_carried_but_not_useful) {
  const RunResult run = run_static(load_small({neighbour}), 1);
  BOOST_TEST(run.totals.useful == 18 * 4e9);
  BOOST_TEST(run.totals.violating == 80);
  // The task loses its third of the excess of 2G, less what the buffer of 100 Mbit holds.
  BOOST_CHECK_CLOSE(run.totals.lost, (80 * 2e9 - 1e8) / 3, 1e-6);
  BOOST_CHECK_CLOSE(run.delays.quantile(0.99), 10.1e-3, 0.51);
}

BOOST_AUTO_TEST_CASE(the_ceiling_is_the_lesser_of_demand_and_room_in_each_step) {
  // The tasks want 16G. There is room for 20G at first, and then for 12G.
  const Scenario scenario = load_small({neighbour, {"resident: 1", "resident: 4"}});
  BOOST_TEST(run_static(scenario, 0.3).ceiling == 20 * 16e9 + 80 * 12e9);
  BOOST_TEST(run_weir(scenario).ceiling == 20 * 16e9 + 80 * 12e9);
}

BOOST_AUTO_TEST_CASE(delays_add_and_losses_compound_along_a_path) {
  const RunResult run = run_static(
      load_small({{"nodes:", "links: [{name: wan, rate: 8G, delay: 5ms, burst: 0}]\nnodes:"},
                  {"[uplink]", "[uplink, wan]"},
                  {"[]", "[{links: uplink, rate: 16G}, {links: wan, rate: 12G}]"}}),
      1);
  BOOST_CHECK_CLOSE(run.totals.carried, 98 * 4e9 / 2 / 2, 1e-6);
  BOOST_CHECK_CLOSE(run.delays.quantile(0.5), 10.1e-3 + 15e-3, 0.51);
}

BOOST_AUTO_TEST_CASE(refused_work_counts_against_its_class_after_the_allowance) {
  for (const char* population : {"resident: 1", "resident: 1\n    max_wait: 5s"}) {
    const RunResult run = run_static(load_small({{"resident: 1", population}}), 0.3);
    BOOST_CHECK(
        (run.totals == Totals{.offered = 400e9, .unserved = 400e9, .waiting = 100, .overdue = 90}));
    BOOST_TEST(run.never_ran == 1);
  }
}

BOOST_AUTO_TEST_CASE(the_booking_limit_decides_how_many_tasks_static_placement_admits) {
  const Scenario scenario = load_small({{"resident: 1", "resident: 8"}});
  BOOST_TEST(run_static(scenario, 0.5).totals.running == 2 * 98);
  BOOST_TEST(run_static(scenario, 1).totals.running == 4 * 98);
  BOOST_TEST(run_static(scenario, 1.3).totals.running == 6 * 98);
}

BOOST_AUTO_TEST_CASE(agents_that_refuse_or_stay_silent_start_nothing) {
  BOOST_TEST(run_weir(load_small({{"refuse: 0", "refuse: 1"}})).totals.running == 0);
  BOOST_TEST(run_weir(load_small({{"silent: 0", "silent: 1"}})).totals.running == 0);
}

BOOST_AUTO_TEST_CASE(a_migration_takes_time_loads_both_paths_and_never_stops_the_task) {
  // At 1G the state takes 40 s, which is past the step's time-out but for the pending acks.
  const RunResult run = run_weir(
      load_small({neighbour, {"resident: 1", "resident: 1\n    migratable: true\n    state: 5G"}}));
  BOOST_TEST(run.migrations.started == 1);
  BOOST_TEST(run.migrations.cut_over == 1);
  BOOST_TEST(run.migrations.aborted == 0);
  BOOST_TEST(run.totals.running == 98);
  BOOST_TEST(run.totals.violating >= 40 + 4 + 4);
  BOOST_TEST(run.totals.violating < 60);
  // Both links carry the state and a tenth of it again, and both the task through three steps.
  BOOST_CHECK_CLOSE(load_on(run, 0) + load_on(run, 1) - 80 * 8e9 - 98 * 4e9, 2 * 44e9 + 3 * 4e9,
                    1e-6);
}

BOOST_AUTO_TEST_CASE(the_sweep_finds_the_limit_that_leaves_room_for_foreign_traffic) {
  // Tasks of 1G beside 3.5G of foreign traffic: six fit on a link, and a seventh spoils them all.
  const Scenario scenario = load_small({{"4G", "1G"},
                                        {"queues: 4", "queues: 16"},
                                        {"resident: 1", "resident: 20"},
                                        {"[]", "[{links: uplink, rate: 3.5G}]"}});
  const Comparison comparison = compare(scenario, {.variants = {Variant::static_placement}});
  BOOST_TEST(comparison.sweep[comparison.best].limit_percent / 10 == 6);
  BOOST_TEST(comparison.variants[0].runs[0].totals.useful == 12 * 98e9);
}

BOOST_AUTO_TEST_CASE(each_shipped_scenario_runs_and_offers_every_variant_the_same) {
  for (const std::string name : {"testbed", "surge", "edge", "wan"}) {
    BOOST_TEST_CONTEXT(name) {
      const Scenario scenario = load_scenario(WEIR_SOURCE_DIR "/config/scenarios/" + name + ".yaml",
                                              std::chrono::minutes{20});
      const Totals weir = run_weir(scenario).totals;
      BOOST_TEST(weir.offered == run_static(scenario, 0.5).totals.offered);
      BOOST_TEST(weir.offered != run_static(scenario, 0.5, 2).totals.offered);
      BOOST_CHECK_CLOSE(weir.carried + weir.lost + weir.unserved, weir.offered, 1e-6);
      BOOST_TEST(weir.useful > weir.offered / 2);
      BOOST_TEST(weir.useful <= weir.carried);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_report_is_the_same_on_any_number_of_threads) {
  const Scenario scenario =
      load_scenario(WEIR_SOURCE_DIR "/config/scenarios/testbed.yaml", std::chrono::minutes{5});
  const auto report = [&](unsigned threads) {
    return json_report(scenario, compare(scenario, {.seeds = 2, .threads = threads}));
  };
  BOOST_TEST(report(1) == report(3));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::scenario
