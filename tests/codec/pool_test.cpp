// The `pools` of a configuration: their units, how a tree cannot hold, and the teams bound to them.
#include "codec/pool_checks.hpp"
#include "core/model/limits.hpp"
#include "tests/codec/config_file.hpp"
#include "tests/codec/support.hpp"

namespace weir {
namespace {

/// Pool N stands on line N + 2.
std::string pools_of(const std::vector<std::string>& items) {
  std::string yaml = "pools:\n";
  for (const std::string& item : items) {
    yaml += "- {" + item + "}\n";
  }
  return yaml;
}

BOOST_FIXTURE_TEST_SUITE(pools, ConfigFile)

BOOST_AUTO_TEST_CASE(pools_are_sorted_and_in_the_units_of_the_engine) {
  const Config config = load(pools_of(
      {"path: /ml/vision, share: {default: 0, gpu: 3}, limit: {gpu: 0}",
       "path: /ml, share: 2, reservation: {gpu: 2.5, cpu: 500m, memory: 1Ki, gpu_memory: 2k, "
       "bandwidth: 50G, queues: 3, example.com/dongle: 1000}",
       "path: /a/b/c, reservation: "}));
  const Amounts reservation{{"gpu", 2500},
                            {"cpu", 500},
                            {"memory", 1024},
                            {"gpu_memory", 2000},
                            {"bandwidth", 50'000'000'000},
                            {"queues", 3},
                            {"example.com/dongle", 1'000'000}};
  BOOST_CHECK(
      (config.policy.pools ==
       std::vector<PoolSpec>{
           {.path = "/a/b/c"},
           {.path = "/ml", .reservation = reservation, .share = 2},
           {.path = "/ml/vision", .limit = {{"gpu", 0}}, .share = 0, .shares = {{"gpu", 3}}}}));
}

BOOST_AUTO_TEST_CASE(bounds_may_be_met_exactly_and_limits_may_overlap) {
  BOOST_TEST(fault(pools_of({"path: /ml, reservation: {gpu: 8}, limit: {gpu: 8, cpu: 4}",
                             "path: /ml-old, reservation: {gpu: 4P}",
                             "path: /ml/a/x, reservation: {gpu: 5, cpu: 4}, limit: {gpu: 100}",
                             "path: /ml/b, reservation: {gpu: 3, npu: 9}, limit: {gpu: 8}"})) ==
             "");
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_tree_has_one_message_with_its_numbers) {
  const auto check = [&](const std::vector<std::string>& items, const std::string& expected) {
    BOOST_TEST(fault(pools_of(items)) == expected);
  };
  check({"path: /ml", "path: /ml"},
        "FILE:3: pools[1].path: '/ml' is listed twice, first on line 2");
  check({"path: /ml, reservation: {gpu: 8.5}, limit: {gpu: 8}"},
        "FILE:2: pools[0].reservation.gpu: /ml reserves 8.5 gpu, more than its own limit of 8");
  check({"path: /ml, limit: {memory: 1Gi}", "path: /ml/a/b, reservation: {memory: 1025Mi}"},
        "FILE:3: pools[1].reservation.memory: /ml/a/b reserves 1025Mi memory, more than the limit "
        "of 1Gi that /ml sets for all beneath it");
  check({"path: /ml, limit: {gpu: 8}", "path: /ml/a/x, reservation: {gpu: 5}",
         "path: /ml/a/y, reservation: {gpu: 4}"},
        "FILE:2: pools[0].limit.gpu: the pools beneath /ml together reserve 9 gpu, more than its "
        "limit of 8");
  check({"path: /ml/a, reservation: {bandwidth: 60G}", "path: /ml, reservation: {bandwidth: 50G}"},
        "FILE:2: pools[0].reservation.bandwidth: /ml/a reserves 60G bandwidth, more than the 50G "
        "that its parent /ml reserves");
  check({"path: /ml, reservation: {gpu: 0}", "path: /ml/a/b, reservation: {gpu: 1}"},
        "FILE:3: pools[1].reservation.gpu: /ml/a/b reserves 1 gpu, more than the 0 that its "
        "ancestor /ml reserves");
  check({"path: /ml, reservation: {gpu: 8}", "path: /ml/a, reservation: {gpu: 5}",
         "path: /ml/a/x, reservation: {gpu: 5}", "path: /ml/b/y, reservation: {gpu: 4}"},
        "FILE:2: pools[0].reservation.gpu: the pools beneath /ml together reserve 9 gpu, more than "
        "its reservation of 8");
}

BOOST_AUTO_TEST_CASE(bad_values) {
  std::string deep;
  for (std::size_t level = 0; level < limits::pool_depth; ++level) {
    deep += "/a";
  }
  BOOST_TEST(fault(pools_of({"path: " + deep})) == "");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"path: /", "pools[0].path: the root is the whole fleet"},
      {"path: ml", "pools[0].path: 'ml' is not a path such as /ml/vision"},
      {"path: /ml/", "is not a path"},
      {"path: /a" + deep, "pools[0].path: is 17 levels deep; the limit is 16"},
      {"share: 1", "pools[0]: a pool needs a 'path'"},
      {"path: /a, share: -1", "pools[0].share: '-1' is negative"},
      {"path: /a, share: {gpu: -0.5}", "pools[0].share.gpu: '-0.5' is negative"},
      {"path: /a, share: nan", "expected a number from 0 to 1000000000"},
      {"path: /a, share: [1]", "expected one value"},
      {"path: /a, limit: 8", "pools[0].limit: expected amounts by resource"},
      {"path: /a, limit: {gpu: -1}", "pools[0].limit.gpu: '-1' is negative"},
      {"path: /a, limit: {gpu: 1, gpu: 2}", "pools[0].limit.gpu: is given twice"},
      {"path: /a, limit: {queues: 1.5}", "whole number of queues"},
      {"path: /a, reservation: {memory: 512m}", "write M or Mi"},
      {"path: /a, limits: {}", "pools[0].limits: unknown key; did you mean 'limit'?"}};
  for (const auto& [item, expected] : cases) {
    check_holds(fault(pools_of({item})), expected);
  }
  check_holds(fault("pools: {/ml: {}}"), "FILE:1: pools: expected a list");
}

BOOST_AUTO_TEST_CASE(implied_parents_count_towards_the_limit) {
  const auto many = [&](std::string_view item, std::size_t count) {
    return fault("pools: [" + numbered(item, count) + "]");
  };
  BOOST_TEST(many("{path: /p#, reservation: {gpu: 1}, limit: {gpu: 16, cpu: 512}, share: 2}",
                  limits::pools) == "");
  check_holds(many("{path: /#}", limits::pools + 1), "has 10001 entries; the limit is 10000");
  check_holds(many("{path: /#/a/b}", 3334), "makes 10002 pools with the parents that it implies");
}

BOOST_AUTO_TEST_CASE(a_near_miss_of_a_resource_is_warned_of_once) {
  const auto warnings = pool_warnings(
      load(pools_of({"path: /a, limit: {GPUs: 1, iops: 1, gpu: 1, gpu_memory: 1}",
                     "path: /b, limit: {GPUs: 1, mem: 1}, share: {nvidia.com/gpu: 1}"}))
          .policy.pools);
  BOOST_REQUIRE_EQUAL(warnings.size(), 3U);
  BOOST_TEST(warnings[0] ==
             "pool /a: 'GPUs' counts as a resource of your own; did you mean 'gpu'?");
}

BOOST_AUTO_TEST_CASE(a_team_is_bound_to_a_pool_or_to_an_implied_parent) {
  const std::string tree = "}\npools: [{path: /ml/vision}]\n";
  const Config config =
      load("kafka: {teams: [{name: ml, pool: /ml}, {pool: /ml/vision, name: v-1}]" + tree);
  BOOST_CHECK((config.kafka.teams == std::vector<Team>{{"ml", "/ml"}, {"v-1", "/ml/vision"}}));
  const std::string part(32, 'x');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[{name: a, pool: /ml/vis}]",
       "FILE:1: kafka.teams[0].pool: '/ml/vis' is neither among 'pools'"},
      {"[{name: a, pool: /}]", "the root is the whole fleet"},
      {"[{name: a}]", "kafka.teams[0]: a team needs a 'name' and a 'pool'"},
      {"[{topic: a, pool: /ml}]", "a team's topic is PREFIX.team.NAME"},
      {"[{name: a.b, pool: /ml}]", "expected up to 32 letters, digits and '-'"},
      {"[{name: a, pool: /ml}, {name: a, pool: /ml}]", "kafka.teams[1].name: 'a' is named twice"},
      {"[" + numbered("{name: t#, pool: /ml}", 65) + "]", "65 entries; the limit is 64"},
      {"{ml: /ml}", "kafka.teams: expected a list"},
      {"[{name: " + part + ", pool: /ml}], shards: [a, " + part +
           "], prefix: " + std::string(200, 'p'),
       "a topic's name of 271 characters"},
      {"[{name: a, pool: /ml}]}\nstandalone: {directory: state", "a team's topic needs Kafka"}};
  for (const auto& [teams, expected] : cases) {
    check_holds(fault(std::string{"kafka: {teams: "}.append(teams).append(tree)), expected);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
