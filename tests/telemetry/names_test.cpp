// From labels to nodes, cards and links; and the settings that map them.
#include "tests/telemetry/support.hpp"

namespace weir::telemetry {
namespace {

/// The node that a value with these labels goes to, in a record with no key.
std::string node_for(std::string_view labels, const std::string& settings = "") {
  Bench bench{"format: prometheus, " + settings};
  for (const char* name : {"n2.east.example", "twin.east", "twin.west", "10"}) {
    bench.add(fmt::format(R"({{"node":{{"name":"{}","cards":[{{"name":"nvidia0"}}]}}}})", name));
  }
  const std::string sample =
      bench.after(fmt::format("DCGM_FI_DEV_GPU_UTIL{{gpu=\"0\",{}}} 1", labels), 0, "");
  return sample.empty() ? "" : payload_of<Sample>(R"({"sample":)" + sample + "}").node;
}

std::string port_counts(std::string_view interface, int second) {
  return fmt::format(
      R"({{"tags":{{"source":"leaf7:6030","interface_name":"{}"}},"values":{{"/interfaces/interface/state/counters/in-octets":{}}}}})",
      interface, 100 * second);
}

BOOST_AUTO_TEST_SUITE(names)

BOOST_AUTO_TEST_CASE(each_collectors_label_finds_the_host) {
  for (const char* labels :
       {R"(Hostname="n1")", R"(hostname="N1.example.org")", R"("k8s.node.name"="n1")",
        R"(instance="n1:9400")", R"(host="n1",url="http://localhost:9400/metrics")",
        R"(host="relay",url="http://n1:9400/metrics")",
        R"(Hostname="dcgm-exporter-x7k2p",UUID="GPU-aa11")",
        R"(Hostname="dcgm-exporter-x7k2p",instance="n1:9400")"}) {
    BOOST_TEST(node_for(labels) == "n1", labels);
  }
  BOOST_TEST(node_for(R"(Hostname="n2")") == "n2.east.example");
  BOOST_TEST(node_for(R"(instance="192.0.2.7:9400")", "hosts: {192.0.2.7: n1}") == "n1");
  BOOST_TEST(node_for(R"(instance="[2001:db8::7]:9400")", "hosts: {'2001:db8::7': n1}") == "n1");
  BOOST_TEST(node_for(R"(Hostname="n2",machine="n1")", "host_label: machine") == "n1");
}

BOOST_AUTO_TEST_CASE(no_value_goes_to_a_host_that_it_may_not_be_about) {
  for (const char* labels :
       {R"(host="n1",url="http://192.0.2.7:9400/metrics")", R"(Hostname="twin")",
        R"(Hostname="n9",host="n1")", R"(node="n9",instance="n1:9400")",
        R"(Hostname="n2.west.example")", R"(instance="10.0.0.1:9400")",
        R"(Hostname="n1",UUID="GPU-other")", ""}) {
    BOOST_TEST(node_for(labels) == "", labels);
  }
}

BOOST_AUTO_TEST_CASE(a_host_counts_only_while_it_is_registered) {
  Bench bench{"format: prometheus"};
  const std::string value = R"(DCGM_FI_DEV_GPU_UTIL{gpu="0",Hostname="n9"} 50)";
  BOOST_TEST(bench.after(value, 0, "") == "");
  BOOST_TEST(bench.example(Fate::unknown_host) == "n9");
  bench.add(R"({"node":{"name":"n9","cards":[{"name":"gpu0"}]}})");
  BOOST_TEST(bench.after(value, 1, "") == card_sample(R"("utilization":0.5)", "n9"));
  bench.atlas.follow(NodeRemoved{"n9"});
  BOOST_TEST(bench.after(value, 2, "") == "");
  bench.put(R"(node_network_receive_bytes_total{device="bond0"} 1)");
  BOOST_TEST(bench.example(Fate::unknown_link) == "bond0 of n1");
}

BOOST_AUTO_TEST_CASE(a_switchs_ports_go_to_links_of_their_name_or_as_mapped) {
  Bench bench{
      "format: gnmic, ports: [{switch: leaf7, interface: E2, node: n1, link: eth0}, {switch: "
      "leaf7, interface: E3, link: rack1}, {switch: leaf7, interface: E4, link: rack1}]"};
  for (const char* name : {"leaf7/E1", "rack1"}) {
    bench.atlas.follow(LinkSet{{name, "default", {1'000'000}}});
  }
  for (const int second : {0, 1}) {
    for (const char* interface : {"E1", "E2", "E3", "E4", "E5"}) {
      bench.put(port_counts(interface, second), second, "leaf7:6030:::ports");
    }
  }
  BOOST_TEST(
      bench.samples() ==
      R"({"links":[{"name":"leaf7/E1","used_bps":800.0},{"name":"rack1","used_bps":1600.0}]})" +
          link_sample(R"("used_bps":800.0)"));
  BOOST_TEST(bench.example(Fate::unknown_link) == "leaf7/E5");
}

BOOST_AUTO_TEST_CASE(faults_in_the_settings_are_named) {
  const auto check = [](const std::string& source, std::string_view cause,
                        const std::string& rest = "") {
    check_holds(ConfigFile{}.fault("telemetry:\n  - " + source + "\n" + rest), cause);
  };
  check("{topic: t}", "FILE:2: telemetry[0]: a topic needs a 'format'");
  check("{topic: t, format: otlp}", "telemetry[0].format:");
  check("{topic: t, fromat: influx}", "did you mean 'format'?");
  check("{format: influx}", "one of 'topic', 'url' and 'targets'");
  check("{url: 'n1:9100'}", "such as http://n1:9100/metrics");
  check("{url: 'file:///etc/hostname'}", "such as http://n1:9100/metrics");
  check("{url: 'http://u:se/cret@n1'}", "as %2F");
  check("{targets: ['http://a'], node: a}", "'node' goes with 'url'");
  check("{url: 'http://a', metrics: [{name: m, as: loss}]}", "metrics[0]: needs the key 'kind'");
  check("{url: 'http://a', shard: west}", "not among kafka.shards");
  check("{topic: t, format: influx}", "needs Kafka", "standalone: {directory: d}");
}

BOOST_AUTO_TEST_CASE(a_shard_gets_its_own_sources_and_an_address_shows_no_secret) {
  const auto shards = shard_configs(ConfigFile{}.load(
      "kafka: {shards: [a, b]}\ntelemetry: [{url: 'HTTP://u:secret@n1:9100', shard: b}]"));
  BOOST_TEST(shards[0].telemetry.empty());
  BOOST_TEST(shown_url(shards[1].telemetry.at(0).targets.at(0).url + "?key=secret") ==
             "http://n1:9100/metrics");
}

BOOST_AUTO_TEST_CASE(the_manual_has_every_signal_and_outcome) {
  const std::string manual = source_text("docs/telemetry.md");
  for (const std::string_view name : signal_names) {
    BOOST_TEST(manual.find(fmt::format("`{}`", name)) != std::string::npos, name);
  }
  for (const FateText& fate : fates) {
    BOOST_TEST(manual.find(fmt::format("`{}`", fate.name)) != std::string::npos, fate.name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::telemetry
