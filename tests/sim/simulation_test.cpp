#include "sim/simulation.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <numeric>

#include "codec/config.hpp"
#include "sim/random.hpp"

namespace weir {
BOOST_AUTO_TEST_SUITE(simulation)

namespace {

using namespace std::chrono_literals;

Pod pod(std::int64_t gpu_milli, Duration arrival = {}, Duration runtime = {}) {
  Pod made{
      .demand = {.resources = {.host = {.cpu = {1000}}}}, .arrival = arrival, .runtime = runtime};
  made.demand.resources.of(CardKind::gpu) = {gpu_milli};
  return made;
}

/// With one node, every policy must come to the same result.
Simulation on_two_gpus(std::vector<Pod> pods, std::string_view policy) {
  return {.nodes = read_nodes("n.csv", "sn,cpu_milli,memory_mib,gpu,model\nn,8000,64,2,T4\n"),
          .pods = std::move(pods),
          .policy = {.placement = {.policy = std::string(policy)}}};
}

std::vector<std::int64_t> drawn_sizes(std::int64_t target, std::uint64_t seed) {
  std::vector<std::int64_t> sizes;
  for (const Pod& drawn :
       draw_fill("p.csv", {pod(100), pod(200), pod(300), pod(400)}, {target}, seed)) {
    sizes.push_back(drawn.gpu().count);
  }
  return sizes;
}

std::int64_t sum(const std::vector<std::int64_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_generator_gives_the_value_that_the_standard_fixes) {
  PortableRandom random(5489);
  for (int count = 1; count < 10'000; ++count) {
    random.below(7);
  }
  // [rand.predef]: the 10,000th output of mt19937_64 is 9981545732273789042.
  BOOST_CHECK_EQUAL(random.below(1'000'000), 789'042U);
}

BOOST_AUTO_TEST_CASE(a_shuffle_gives_every_order_about_equally_often) {
  PortableRandom random(1);
  std::map<std::vector<int>, int> orders;
  for (int count = 0; count < 12'000; ++count) {
    std::vector items{1, 2, 3};
    random.shuffle(items);
    ++orders[items];
  }
  BOOST_CHECK_EQUAL(orders.size(), 6U);
  for (const auto& [order, count] : orders) {
    BOOST_CHECK_LT(std::abs(count - 2000), 160);  // Four standard deviations.
  }
}

BOOST_AUTO_TEST_CASE(a_short_list_is_used_whole_and_then_drawn_from) {
  const std::vector<std::int64_t> list{100, 200, 300, 400};
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const auto sizes = drawn_sizes(5000, seed);
    BOOST_CHECK(std::is_permutation(list.begin(), list.end(), sizes.begin()));
    BOOST_CHECK_GE(sum(sizes), 5000);
    BOOST_CHECK_LT(sum(sizes) - sizes.back(), 5000);
    BOOST_CHECK(sizes == drawn_sizes(5000, seed));
    BOOST_CHECK(sizes != drawn_sizes(5000, seed + 1));
  }
}

BOOST_AUTO_TEST_CASE(a_long_list_loses_pods_until_it_is_within_the_target) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::int64_t demand = sum(drawn_sizes(650, seed));
    BOOST_CHECK_LE(demand, 650);
    BOOST_CHECK_GT(demand, 650 - 400);
  }
}

BOOST_AUTO_TEST_CASE(a_fill_that_cannot_be_reached_is_refused) {
  BOOST_CHECK_THROW(draw_fill("p.csv", {pod(0)}, {1000}, 1), InputError);
  BOOST_CHECK_THROW(draw_fill("p.csv", {pod(1)}, {2'000'000}, 1), InputError);
}

BOOST_AUTO_TEST_CASE(allocation_is_read_when_demand_with_the_dropped_pods_reaches_capacity) {
  // Each card takes 600 and has 400 left, so 500 is dropped. With 300 the demand is 2000, of which
  // 1500 is placed. Then 400 fits the other card, and four cards fit no node.
  for (const std::string_view policy : placement_policies) {
    const FillResult result = run_fill(
        on_two_gpus({pod(600), pod(600), pod(500), pod(300), pod(400), pod(4000)}, policy));
    BOOST_CHECK_EQUAL(result.allocation, 0.75);
    BOOST_CHECK_EQUAL(result.final_allocation, 0.95);
    BOOST_CHECK_EQUAL(result.pods.placed, 4U);
    BOOST_CHECK((result.pods.dropped ==
                 std::map<Reason, std::size_t>{{Reason::too_large, 1}, {Reason::no_fit, 1}}));
  }
}

BOOST_AUTO_TEST_CASE(a_pod_that_waits_still_runs_for_its_whole_runtime) {
  // Both cards from 100 s to 200 s; the pod of 130 s then has one until 250 s; idle until 300 s;
  // half a card until 500 s. That is 200 + 50 + 100 card-seconds of 800.
  for (const std::string_view policy : placement_policies) {
    const TimedResult result = run_timed(on_two_gpus(
        {pod(500, 300s, 200s), pod(2000, 100s, 100s), pod(1000, 130s, 50s), pod(4000, 150s, 1s)},
        policy));
    BOOST_CHECK((result.waits == std::vector<Duration>{0s, 0s, 70s}));
    BOOST_CHECK(result.span == 400s);
    BOOST_CHECK_EQUAL(result.peak_allocation, 1.0);
    BOOST_CHECK_EQUAL(result.mean_allocation, 350.0 / 800);
    BOOST_CHECK_EQUAL(result.pods.placed, 3U);
    BOOST_CHECK((result.pods.dropped == std::map<Reason, std::size_t>{{Reason::too_large, 1}}));
  }
}

BOOST_AUTO_TEST_CASE(a_hold_keeps_a_later_pod_from_passing_a_big_one) {
  // The big pod has waited over a minute when a card comes free at 100 s, so that card is held. It
  // runs from 200 s to 210 s, and only then does the pod of 90 s get a card.
  const TimedResult result = run_timed(on_two_gpus(
      {pod(1000, 0s, 100s), pod(1000, 0s, 200s), pod(2000, 10s, 10s), pod(1000, 90s, 500s)},
      placement_policies[0]));
  BOOST_CHECK((result.waits == std::vector<Duration>{0s, 0s, 120s, 190s}));
}

BOOST_AUTO_TEST_CASE(a_pod_with_no_runtime_makes_room_at_once) {
  const TimedResult result =
      run_timed(on_two_gpus({pod(2000, 5s, 0s), pod(2000, 5s, 0s)}, placement_policies[0]));
  BOOST_CHECK((result.waits == std::vector<Duration>{0s, 0s}));
  BOOST_CHECK_EQUAL(result.mean_allocation, 0.0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir
