// From an inventory to a registration, and from counters to a sample.
#include "agent/measure.hpp"

#include "tests/codec/support.hpp"

namespace weir::agent {
namespace {

using namespace std::chrono_literals;

Nic nic(const std::string& name, std::int32_t numa) {
  return {{.name = name, .interface = name, .path = {"rack1"}}, {1'000'000}, "mlx5_core", numa};
}

LinkSample link_after(const std::optional<LinkCounters>& after) {
  const LinkCounters before{1, true, {1000, 10, 0}, {1000, 10, 0}, 0, 5, 5};
  HostCounters later{.at = 2s, .links = {{}}};
  later.links->clear();
  if (after) {
    later.links->emplace("eth0", *after);
  }
  return measure_host({}, {.nics = {nic("eth0", 0)}}, {.links = {{{"eth0", before}}}}, later)
      .links.at(0);
}

BOOST_AUTO_TEST_SUITE(measuring)

BOOST_AUTO_TEST_CASE(a_gpu_is_reached_over_its_lanes_and_a_nic_of_its_numa_node) {
  const Inventory host{.cpu = {8000},
                       .nics = {nic("a", 0), nic("b", 1), nic("c", 1)},
                       .gpus = {{.index = 0, .pcie = pcie_rate(4, 16), .numa = 1},
                                {.index = 1, .numa = 1},
                                {.index = 2, .numa = 0}}};
  const Event sent = registration({.node = {"n1", "east", {}, {.cpu = {6000}}}}, host).at(0);
  const auto node = payload_of<SetNode>(encode_event(sent, Format::json)).node;
  BOOST_TEST(node->resources.cpu.count == 6000);
  BOOST_TEST(node->links.back().rate.count == 252'062'000'000);
  BOOST_TEST(node->cards.at(3).path == (std::vector<std::string>{"gpu0-pcie", "b", "rack1"}));
  BOOST_TEST(node->cards.at(4).path.front() == "c");
  BOOST_TEST(node->cards.at(5).path.front() == "a");
}

BOOST_AUTO_TEST_CASE(a_queues_drops_are_loss_unless_a_tasks_own_limit_made_them) {
  const LinkSample congested = link_after({{1, true, {1000, 10, 0}, {3000, 40, 0}, 700, 15, 5}});
  BOOST_TEST(
      (congested == LinkSample{"eth0", BitsPerSecond{8000}, 0.25, std::nullopt, true, Bytes{700}}));
  BOOST_TEST(link_after({{1, true, {1000, 10, 0}, {3000, 40, 0}, 0, 16, 15}}).loss.value() == 0);
}

BOOST_AUTO_TEST_CASE(an_interface_that_is_gone_new_or_reset_gives_no_rate) {
  BOOST_TEST((link_after(std::nullopt) == LinkSample{.name = "eth0", .healthy = false}));
  BOOST_TEST((link_after({{2, true, {9000, 90, 0}, {9000, 90, 0}}}) ==
              LinkSample{.name = "eth0", .healthy = true}));
  BOOST_TEST(!link_after({{1, true, {10, 1, 0}, {9000, 90, 0}}}).used);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::agent
