// The 2025 trace's reader, and the rules that make a fleet and reservations from it.
#include <boost/test/unit_test.hpp>

#include "codec/config.hpp"
#include "sim/sharing/fleet.hpp"
#include "sim/sharing/quotas.hpp"

namespace weir::sharing {
BOOST_AUTO_TEST_SUITE(instance_lists)

namespace {

using namespace std::chrono_literals;

InstanceList list_of(const std::string& rows) {
  return read_instances("i.csv",
                        "app_name,cpu_request,gpu_request,rdma_request,memory_request,disk_request,"
                        "max_instance_per_node,creation_time,deletion_time\n" +
                            rows);
}

std::string fault_in(const std::string& rows) {
  try {
    list_of(rows);
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_row_is_read_in_the_traces_units) {
  const InstanceList list = list_of(
      "a,12,1,25,937.5,680.0,8,,\nb,1,0,1,1,0,-1,29.000000000002,NaN\na,12,1,25,937.5,680,8,5,"
      "40\n");
  BOOST_REQUIRE_EQUAL(list.shapes.size(), 2U);
  BOOST_CHECK((amounts_of(list.shapes[0].resources) == Amounts{{"cpu", 12'000},
                                                               {"gpu", 1000},
                                                               {"bandwidth", 25'000'000'000},
                                                               {"memory", 1875 * gibibyte / 2},
                                                               {"disk", 680'000}}));
  BOOST_CHECK_EQUAL(list.shapes[0].max_per_node, 8);
  BOOST_CHECK_EQUAL(list.shapes[1].max_per_node, 0);
  BOOST_CHECK(list.span == 41s);
  BOOST_CHECK(list.instances[0].from == 0s && list.instances[0].until == 41s);
  BOOST_CHECK(list.instances[1].from == 29s && list.instances[1].until == 41s);
}

BOOST_AUTO_TEST_CASE(a_bad_row_is_named) {
  for (const auto& [row, start] :
       std::map<std::string, std::string>{{"a/b,1,1,1,1,1,-1,,", "i.csv:2: app_name:"},
                                          {",1,1,1,1,1,-1,,", "i.csv:2: app_name:"},
                                          {"a,1,0.5,1,1,1,-1,,", "i.csv:2: gpu_request:"},
                                          {"a,1,1,1,1,1,0,,", "i.csv:2: max_instance_per_node:"},
                                          {"a,1,1,1,1,1,-1,9,8", "i.csv:2: deletion_time:"},
                                          {"", "i.csv:1: the list has no instances"}}) {
    BOOST_CHECK_EQUAL(fault_in(row).substr(0, start.size()), start);
  }
}

BOOST_AUTO_TEST_CASE(the_fleet_covers_the_peak_of_the_scarcest_resource) {
  // At most two of the three instances live at once, and take 1.5 NICs. The last needs 200 cores.
  const TraceNodes nodes = derive_fleet(
      "i.csv", list_of("a,1,0,75,1,1,-1,0,10\na,1,0,75,1,1,-1,5,20\na,1,0,75,1,1,-1,10,20\n"
                       "b,200,1,1,1,1,-1,,\n"));
  BOOST_REQUIRE_EQUAL(nodes.size(), 3U);
  const Amounts capacity = capacity_of(nodes);
  BOOST_CHECK(capacity.at("gpu") == 8000);
  BOOST_CHECK(capacity.at("cpu") == (200 + (2 * 192)) * 1000);
  BOOST_CHECK(capacity.at("bandwidth") == (4 + 2) * nic_rate.count);
}

BOOST_AUTO_TEST_CASE(a_node_list_may_give_nics_and_disk) {
  const TraceNodes nodes =
      read_fleet("n.csv", "sn,cpu_milli,memory_mib,gpu,nics,disk_gib\nn,1,1,4,2,1.5\n");
  BOOST_CHECK(capacity_of(nodes).at("disk") == 1500);
  BOOST_CHECK_EQUAL(nodes[0]->cards[1].path.at(0), "nic0");
  BOOST_CHECK_EQUAL(nodes[0]->cards[2].path.at(0), "nic1");
}

BOOST_AUTO_TEST_CASE(each_card_is_reserved_for_whoever_would_use_it_longest) {
  // The first card of a is wanted for 100 s and its second for 40 s; b's for 60 s; c's for 10 s.
  const InstanceList list = list_of(
      "a,0,1,0,0,0,-1,0,100\na,0,1,0,0,0,-1,0,20\na,0,1,0,0,0,-1,50,70\n"
      "b,0,1,0,0,0,-1,0,60\nc,0,1,0,0,0,-1,0,10\n");
  const auto cards = [&](std::int64_t fleet) {
    std::vector<std::int64_t> reserved;
    for (const PoolSpec& pool : reserve(list, {{"gpu", fleet * 1000}})) {
      reserved.push_back(static_cast<std::int64_t>(pool.reservation.at("gpu") / 1000));
    }
    return reserved;
  };
  BOOST_TEST(cards(2) == (std::vector<std::int64_t>{1, 1, 0}));
  BOOST_TEST(cards(3) == (std::vector<std::int64_t>{2, 1, 0}));
  BOOST_TEST(cards(9) == (std::vector<std::int64_t>{2, 1, 1}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::sharing
