// Entitlement: Peloton's cases, those that it gets wrong, and the work that a change costs.
#include <boost/test/unit_test.hpp>

#include <random>

#include "core/sharing/pools.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

using Cores = std::map<std::string, int>;

Amounts cores(int count) {
  return {{"cpu", count * 1000}};
}

struct Shared {
  Shared(const std::vector<PoolSpec>& specs, int supply, const Cores& demand = {})
      : pools(PoolTree(specs)) {
    pools.set_supply(cores(supply));
    for (const auto& [pool, count] : demand) {
      want(pool, count);
    }
  }

  void want(const std::string& pool, int count) {
    pools.charge({.pool = pool, .demand = demand_for({1000}, {})}, {.waiting = count});
    pools.refresh();
  }

  /// Cut to whole cores.
  [[nodiscard]] int entitled(const std::string& path) const {
    PoolId id = 0;
    while (pools.tree().pool(id).path != path) {
      ++id;
    }
    return static_cast<int>((pools.entitlement(id, cpu) + 1e-6) / 1000);
  }

  void expect(const Cores& entitlements) const {
    for (const auto& [pool, count] : entitlements) {
      BOOST_TEST(entitled(pool) == count,
                 pool << " is entitled to " << entitled(pool) << ", not " << count);
    }
  }

  Pools pools;
  ResourceId cpu = static_cast<ResourceId>(std::ranges::find(pools.tree().resources(), "cpu") -
                                           pools.tree().resources().begin());
};

/// The children's reservations exceed their parents', which no configuration file may say.
Shared peloton(const Cores& demand) {
  std::vector<PoolSpec> specs;
  for (const char* path : {"/1", "/1/1", "/1/2", "/2", "/2/1", "/2/2", "/3"}) {
    specs.push_back({path, cores(10), cores(1000)});
  }
  return {specs, 100, demand};
}

BOOST_AUTO_TEST_SUITE(pools)

BOOST_AUTO_TEST_CASE(the_cases_of_peloton_hold) {
  peloton({{"/1/1", 20}}).expect({{"/1/1", 33}, {"/1/2", 13}});
  peloton({{"/1/1", 20}, {"/2/1", 20}}).expect({{"/1/1", 30}, {"/2/1", 30}, {"/1/2", 10}});
  peloton({{"/1/1", 20}, {"/2/1", 20}, {"/2/2", 20}})
      .expect({{"/1/1", 26}, {"/2/1", 26}, {"/2/2", 26}, {"/1", 33}, {"/2", 53}, {"/3", 13}});
  peloton({{"/1/1", 40}, {"/1/2", 40}, {"/2/1", 40}, {"/2/2", 40}, {"/3", 40}})
      .expect({{"/1", 33},
               {"/2", 33},
               {"/3", 33},
               {"/1/1", 16},
               {"/1/2", 16},
               {"/2/1", 16},
               {"/2/2", 16}});
}

BOOST_AUTO_TEST_CASE(a_limited_child_does_not_strand_its_parents_share) {
  Shared({{"/a/x", {}, cores(10)}, {"/b"}}, 100, {{"/a/x", 100}, {"/b", 100}})
      .expect({{"/a", 10}, {"/b", 90}});
}

BOOST_AUTO_TEST_CASE(share_zero_gets_its_reservation_and_what_is_left) {
  const std::vector<PoolSpec> specs{
      {"/a", cores(10), {}, 0}, {"/b", {}, {}, 0}, {"/c", {}, {}, 1e7}};
  Shared(specs, 100, {{"/a", 100}, {"/b", 100}, {"/c", 100}})
      .expect({{"/a", 10}, {"/b", 0}, {"/c", 90}});
  Shared(specs, 100, {{"/a", 100}, {"/b", 100}, {"/c", 50}})
      .expect({{"/a", 30}, {"/b", 20}, {"/c", 50}});
}

BOOST_AUTO_TEST_CASE(a_share_may_differ_by_resource) {
  Shared({{"/a", {}, {}, 1, {{"cpu", 3}}}, {"/b", {}, {}, 1, {{"gpu", 9}}}}, 100,
         {{"/a", 100}, {"/b", 100}})
      .expect({{"/a", 75}, {"/b", 25}});
}

BOOST_AUTO_TEST_CASE(reservations_above_the_supply_shrink_in_proportion) {
  Shared({{"/a", cores(60)}, {"/a/x", cores(40)}, {"/b", cores(20)}}, 40,
         {{"/a/x", 99}, {"/a", 99}, {"/b", 99}})
      .expect({{"/a", 30}, {"/a/x", 25}, {"/b", 10}});
}

BOOST_AUTO_TEST_CASE(only_the_pools_whose_result_can_change_divide_again) {
  std::vector<PoolSpec> specs;
  Cores demand;
  for (int pool = 0; pool < 100; ++pool) {
    specs.push_back({"/" + std::to_string(pool / 10) + "/" + std::to_string(pool % 10)});
    demand[specs.back().path] = 50;
  }
  Shared shared(specs, 1000, demand);
  const std::uint64_t before = shared.pools.divisions();
  shared.want("/3/4", -1);
  BOOST_TEST(shared.pools.divisions() == before);
  shared.want("/3/4", -48);
  BOOST_TEST(shared.pools.divisions() == before + 1);
  shared.expect({{"/3/4", 1}, {"/3/5", 11}, {"/4/5", 10}});
}

BOOST_AUTO_TEST_CASE(parts_that_are_kept_up_to_date_equal_those_worked_out_anew) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
    std::vector<PoolSpec> specs;
    for (const char* path : {"/a/x/1", "/a/x/2", "/a/y", "/b/x", "/b/y", "/c"}) {
      const int reserved = below(8);
      specs.push_back({path, cores(reserved),
                       below(3) == 0 ? cores(reserved + below(9)) : Amounts{}, 1.0 * below(3)});
    }
    int supply = 40;
    Shared shared(specs, supply);
    Cores demand;
    for (int step = 0; step < 60; ++step) {
      if (below(10) == 0) {
        shared.pools.set_supply(cores(supply = below(60)));
      }
      const std::string& pool = specs[random() % specs.size()].path;
      const int next = below(20);
      shared.want(pool, next - std::exchange(demand[pool], next));
      const Shared fresh(specs, supply, demand);
      for (PoolId id = 1; id < shared.pools.tree().size(); ++id) {
        const double wanted = std::min(fresh.pools.entitlement(id, fresh.cpu),
                                       static_cast<double>(fresh.pools.demand(id, fresh.cpu)));
        BOOST_REQUIRE_SMALL(shared.pools.fair_part(id, shared.cpu) - wanted, 1e-6);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
