#include <boost/test/unit_test.hpp>

#include <array>

#include "codec/config.hpp"
#include "sim/scenario/network.hpp"
#include "tests/sim/scenario_text.hpp"

namespace weir::scenario {
BOOST_AUTO_TEST_SUITE(scenario_file)

namespace {

struct BadEdit {
  const char* from;
  const char* to;
  const char* fault;
};

constexpr auto bad_edits = std::to_array<BadEdit>({
    {"name: small\n", "", "small.yaml:1: name: is required"},
    {"name: small", R"(name: "a\e[2J")", "small.yaml:1: name: "},
    {"duration", "duraton", ":2: duraton: unknown key; did you mean 'duration'?"},
    {"100s", "100", ":2: duration: "},
    {"100s", "720h\nstep: 10ms", ":2: duration: 720h is not from 1 to 10000000 steps of 10ms"},
    {"100s", "100s\nstep: 300ms", "collectors: the collectors' period of 1s is not a whole"},
    {"100s", "100s\nduration: 1h", ":3: duration: is given twice, first on line 2"},
    {"weir:", "weir:\n  channel: {window: soon}", ":4: weir.channel.window: "},
    {"count: 2", "count: 2.5", ":7: nodes[0].count: '2.5' is not a whole number"},
    {"count: 2", "count: 257", ":7: nodes[0].count: '257' is not allowed; expected a number"},
    {"rate: 10G", "rate: 0", ":8: nodes[0].links[0].rate: '0' is not allowed"},
    {"burst: 0", "burst: 1Gi", ":8: nodes[0].links[0]: a 'burst' of 1Gi does not fit"},
    {"kind: nic", "kind: tpu", ":9: nodes[0].cards[0].kind: "},
    {"[uplink]", "[uplnk]", "path[0]: 'uplnk' is not a link of this node or a shared one; did"},
    {"nodes:", "links: [{name: uplink, rate: 1G}]\nnodes:", "links[0].name: 'uplink' is given tw"},
    {"class: gold", "class: gild", ":12: workloads[0].service_class: 'gild' is not among"},
    {"bandwidth: 4G", "bandwidth: fast", ":13: workloads[0].resources.bandwidth: "},
    {", bandwidth: 4G", "", ":13: workloads[0].resources.bandwidth: is required"},
    {"resident: 1", "use: 1", ":11: workloads[0]: has no tasks"},
    {"resident: 1", "concurrent: 3", ":11: workloads[0].lifetime: is required"},
    {"resident: 1", "concurrent: 10000\n    lifetime: 1s", "the limits are 10000 and 1000000"},
    {"resident: 1", "resident: 1\n    use: nan", ":15: workloads[0].use: 'nan' is not allowed"},
    {"start: 2s", "start: [3s, 2s]", ":15: agents.start: the shorter time comes first"},
    {"refuse: 0, silent: 0", "refuse: 0.6, silent: 0.6", "add up to over 1"},
    {"[]", "[{links: host-3/uplink, rate: 1G}]", ":17: background[0].links: 'host-3/uplink' is"},
    {"[]", "[{links: host-1/uplink, rate: 1G, roam: {stay: 1m}}]", "roaming takes two links"},
    {"[]", "[{links: uplink, rate: 1G, shape: {points: [[2s, 1], [1s, 1]]}}]",
     "shape.points[1]: is earlier than the point before it"},
    {"[]", "[{links: uplink, rate: 1G, shape: {points: [2s, 1]}}]", "expected a time and a factor"},
    {"[]", "[{links: uplink, rate: 1P, shape: {daily: 1}}]", "above the limit of 1P"},
    {"[]", "[{links: uplink, rate: 1G, shape: {csv: {file: absent.csv}}}]",
     "absent.csv: cannot open"},
});

}  // namespace

BOOST_AUTO_TEST_CASE(a_count_makes_nodes_with_links_of_their_own) {
  const Scenario scenario =
      load_small({{"nodes:", "links: [{name: wan, rate: 1G}]\nnodes:"},
                  {"[]", "[{links: uplink, rate: 1G}, {links: [wan, host-2/uplink], rate: 2G}]"}});
  BOOST_REQUIRE_EQUAL(scenario.links.size(), 3U);
  BOOST_TEST(scenario.full_name(scenario.links[2]) == "host-2/uplink");
  BOOST_TEST(scenario.links[2].physics.propagation == 100e-6);
  BOOST_TEST(scenario.background[0].links == (std::vector<std::size_t>{1, 2}));
  BOOST_TEST(scenario.background[1].links == (std::vector<std::size_t>{0, 2}));
}

BOOST_AUTO_TEST_CASE(capacity_counts_only_the_outermost_link_of_a_node) {
  BOOST_TEST(link_capacity(load_small({{"links: [", "links: [{name: pcie, rate: 200G}, "},
                                       {"[uplink]", "[pcie, uplink]"}})) == 20e9);
}

BOOST_AUTO_TEST_CASE(a_bad_scenario_is_refused_with_its_place_and_cause) {
  for (const BadEdit& edit : bad_edits) {
    std::string fault = "accepted";
    try {
      load_small({{edit.from, edit.to}});
    } catch (const InputError& error) {
      fault = error.what();
    }
    BOOST_TEST(fault.find(edit.fault) != std::string::npos, edit.to << " gave: " << fault);
    BOOST_TEST(fault.find('\x1b') == std::string::npos);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::scenario
