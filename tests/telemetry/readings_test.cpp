// From values to readings: counters, units, sentinels and health.
#include "tests/telemetry/support.hpp"

namespace weir::telemetry {
namespace {

std::string bytes(double received, double sent) {
  return fmt::format(
      "node_network_receive_bytes_total{{device=\"eth0\"}} "
      "{}\nnode_network_transmit_bytes_total{{device=\"eth0\"}} {}\n",
      received, sent);
}

std::string used(std::string_view bits) {
  return link_sample(fmt::format(R"("used_bps":{})", bits));
}

std::string of_gpu(std::string_view metric, std::string_view value, std::string_view labels = "") {
  return fmt::format("DCGM_FI_{}{{gpu=\"0\",{}}} {}\n", metric, labels, value);
}

std::string otlp_count(int temporality, int begun, int second, std::string_view rest) {
  return fmt::format(
      R"({{"resourceMetrics":[{{"scopeMetrics":[{{"metrics":[{{"name":"system.network.io","sum":{{"aggregationTemporality":{},
    "dataPoints":[{{"attributes":[{{"key":"device","value":{{"stringValue":"eth0"}}}},{{"key":"direction","value":{{"stringValue":"receive"}}}}],
    "startTimeUnixNano":"{}000000000","timeUnixNano":"{}000000000",{}}}]}}}}]}}]}}]}})",
      temporality, 1'790'000'000 + begun, 1'790'000'000 + second, rest);
}

struct Text : Bench {
  Text() : Bench{"format: prometheus"} {}
};

BOOST_FIXTURE_TEST_SUITE(readings, Text)

BOOST_AUTO_TEST_CASE(a_link_carries_its_busier_direction_from_the_second_count_on) {
  BOOST_TEST(after(bytes(5000, 0)) == "");
  BOOST_TEST(after(bytes(6000, 3000), 10) == used("2400.0"));
}

BOOST_AUTO_TEST_CASE(rounds_that_come_in_one_batch_each_give_a_sample) {
  put(bytes(0, 0));
  put(bytes(10, 0), 10);
  BOOST_TEST(after(bytes(30, 0), 20) == used("8.0") + used("16.0"));
}

BOOST_AUTO_TEST_CASE(a_direction_that_comes_alone_does_not_hide_the_other) {
  put(bytes(0, 0));
  after(bytes(0, 1000), 10);
  BOOST_TEST(after("node_network_receive_bytes_total{device=\"eth0\"} 10", 20) == used("800.0"));
}

BOOST_AUTO_TEST_CASE(a_late_or_repeated_count_is_no_reset) {
  put(bytes(0, 0));
  after(bytes(2000, 0), 20);
  put(bytes(1000, 0), 10);
  BOOST_TEST(after(bytes(2000, 0), 20) == "");
  BOOST_TEST(after(bytes(3000, 0), 30) == used("800.0"));
  BOOST_TEST(count(Fate::not_newer) == 4);
}

BOOST_AUTO_TEST_CASE(a_reset_or_a_wrap_skips_one_interval_even_if_the_other_direction_is_sound) {
  for (const double before : {9e11, 0x1p32 - 500}) {
    Text bench;
    bench.put(bytes(before, 0));
    BOOST_TEST(bench.after(bytes(500, 0), 10) == "");
    BOOST_TEST(bench.after(bytes(1500, 0), 20) == used("800.0"));
    BOOST_TEST(bench.count(Fate::reset) == 1);
  }
}

BOOST_AUTO_TEST_CASE(a_saturated_counter_is_not_an_idle_link) {
  for (const double top : {0x1p32 - 1, 4 * (0x1p32 - 1), 0x1p63}) {
    Text bench;
    bench.put(bytes(top, 0));
    BOOST_TEST(bench.after(bytes(top, 0), 10) == "");
  }
}

BOOST_AUTO_TEST_CASE(a_rate_is_held_against_the_higher_of_the_registered_and_the_reported_speed) {
  put(bytes(0, 0) + "node_network_speed_bytes{device=\"eth0\"} -125000");
  BOOST_TEST(after(bytes(5e10, 0), 10) == "");
  BOOST_TEST(count(Fate::above_line_speed) == 1);
  put("node_network_speed_bytes{device=\"eth0\"} 1.25e10", 15);
  BOOST_TEST(after(bytes(1e11, 0), 20) == used("40000000000.0"));
}

BOOST_AUTO_TEST_CASE(a_stamp_from_a_broken_clock_does_not_block_the_series) {
  BOOST_TEST(after(of_gpu("DEV_GPU_UTIL", "1 1890000000000")) == "");
  BOOST_TEST(after(of_gpu("DEV_GPU_UTIL", "50"), 1) == card_sample(R"("utilization":0.5)"));
}

BOOST_AUTO_TEST_CASE(otlp_tells_resets_deltas_and_missing_values) {
  Bench bench{"format: otlp_json"};
  bench.put(otlp_count(2, -100, 0, R"("asInt":100)"));
  BOOST_TEST(bench.after(otlp_count(2, 5, 10, R"("asInt":9000)"), 10) == "");
  BOOST_TEST(bench.after(otlp_count(2, 5, 20, R"("asDouble":9100)"), 20) == used("80.0"));
  BOOST_TEST(bench.after(otlp_count(2, 5, 30, R"("asInt":9100,"flags":1)"), 30) == "");
  BOOST_TEST(bench.after(otlp_count(1, 38, 40, R"("asInt":100)"), 40) == used("400.0"));
}

BOOST_AUTO_TEST_CASE(infiniband_words_are_four_bytes_unless_node_exporter_has_seen_to_that) {
  Bench telegraf{"format: influx"};
  for (const int second : {0, 1}) {
    telegraf.put(fmt::format("infiniband,device=mlx5_0,port=1 port_xmit_data={}i", 100 * second),
                 second);
    put(fmt::format(
            R"(node_infiniband_port_data_transmitted_bytes_total{{device="mlx5_0",port="1"}} {})",
            400 * second),
        second);
  }
  BOOST_TEST(telegraf.samples() == link_sample(R"("used_bps":3200.0)", "mlx5_0"));
  BOOST_TEST(samples() == link_sample(R"("used_bps":3200.0)", "mlx5_0"));
  BOOST_TEST(after(R"(node_infiniband_state_id{device="mlx5_0",port="1"} 1)", 2) ==
             link_sample(R"("healthy":false)", "mlx5_0"));
}

BOOST_AUTO_TEST_CASE(drops_on_receipt_count_only_on_a_link_in_use) {
  const auto round = [&](int second, double received) {
    return after(bytes(received, 0) +
                     fmt::format("node_network_receive_packets_total{{device=\"eth0\"}} "
                                 "{0}\nnode_network_receive_drop_total{{device=\"eth0\"}} {0}",
                                 second),
                 second);
  };
  round(0, 0);
  BOOST_TEST(round(1, 100) == used("800.0"));
  BOOST_TEST(round(2, 1e8 + 100) == link_sample(R"("used_bps":800000000.0,"loss":0.5)"));
}

BOOST_AUTO_TEST_CASE(a_device_with_a_carrier_is_up_whatever_its_state_is_called) {
  BOOST_TEST(after(R"(node_network_up{device="eth0"} 0)") == "");
  BOOST_TEST(after(R"(node_network_carrier{device="eth0"} 1)") == link_sample(R"("healthy":true)"));
  BOOST_TEST(after(R"(node_network_carrier{device="eth0"} 0)", 5) ==
             link_sample(R"("healthy":false)"));
}

BOOST_AUTO_TEST_CASE(a_card_is_as_busy_as_its_busiest_signal_and_slice) {
  BOOST_TEST(after(of_gpu("DEV_GPU_UTIL", "90") + of_gpu("PROF_GR_ENGINE_ACTIVE", "0")) ==
             card_sample(R"("utilization":0.9)"));
  BOOST_TEST(after(of_gpu("DEV_GPU_UTIL", "0") +
                       of_gpu("PROF_GR_ENGINE_ACTIVE", "0.75", R"(GPU_I_ID="1")") +
                       of_gpu("PROF_GR_ENGINE_ACTIVE", "0.5", R"(GPU_I_ID="2")"),
                   30) == card_sample(R"("utilization":0.75)"));
}

BOOST_AUTO_TEST_CASE(sentinels_are_no_readings_and_a_silent_card_counts_as_busy_once) {
  int second = 0;
  for (const char* value :
       {"2147483632", "9223372036854775792", "140737488355330", "NaN", "-Inf", "101"}) {
    BOOST_TEST(after(of_gpu("DEV_GPU_UTIL", value), ++second) == "");
  }
  BOOST_TEST(after(of_gpu("PROF_PCIE_RX_BYTES", "140737488355328"), 7) == "");
  BOOST_TEST(review(90, 9) == "");
  BOOST_TEST(review(100) == card_sample(R"("utilization":1.0)"));
  BOOST_TEST(review(110) == "");
}

BOOST_AUTO_TEST_CASE(values_that_come_late_are_no_silence) {
  for (int second = 0; second < 200; second += 10) {
    BOOST_TEST(after(of_gpu("DEV_GPU_UTIL", "20"), second) == card_sample(R"("utilization":0.2)"));
    BOOST_TEST(review(second + 300) == "");
  }
}

BOOST_AUTO_TEST_CASE(the_queues_of_a_link_add_up) {
  for (const char* rules :
       {"sum_over: q}", "where: {q: 0}}, {name: m, as: tx_bytes, kind: gauge, where: {q: 1}}"}) {
    Bench bench{
        fmt::format("format: influx, metrics: [{{name: m, as: tx_bytes, kind: gauge, {}]", rules)};
    BOOST_TEST(
        bench.after(
            "m,device=eth0,source=prod,q=0 value=1\nm,device=eth0,source=prod,q=1 value=1000", 1) ==
        used("8008.0"));
  }
}

BOOST_AUTO_TEST_CASE(cards_on_one_pcie_link_add_up_and_slices_do_not) {
  BOOST_TEST(after(of_gpu("PROF_PCIE_RX_BYTES", "2147483632", R"(GPU_I_ID="1")") +
                   of_gpu("PROF_PCIE_RX_BYTES", "2147483632", R"(GPU_I_ID="2")") +
                   R"(DCGM_FI_PROF_PCIE_RX_BYTES{gpu="1"} 368)") ==
             link_sample(R"("used_bps":17179872000.0)", "pcie0"));
}

BOOST_AUTO_TEST_CASE(a_fatal_xid_is_told_once_and_outlasts_a_harmless_one) {
  const auto code = [&](int second, std::string_view value) {
    return after(of_gpu("DEV_XID_ERRORS", value, fmt::format(R"(err_code="{}")", value)), second);
  };
  BOOST_TEST(code(0, "43") == "");
  BOOST_TEST(code(1, "79") == card_sample(R"("healthy":false)"));
  BOOST_TEST(code(2, "79") == "");
  BOOST_TEST(code(3, "45") == "");
  BOOST_TEST(code(4, "0") == card_sample(R"("healthy":true)"));
  BOOST_TEST(Bench{"format: prometheus, fatal_xids: [79]"}.after(of_gpu("DEV_XID_ERRORS", "109")) ==
             "");
  BOOST_TEST(code(5, "109") == card_sample(R"("healthy":false)"));
  // The exporter has been restarted, and has no code to give.
  after(of_gpu("DEV_GPU_UTIL", "0"), 100);
  BOOST_TEST(review(101) == card_sample(R"("healthy":true)"));
}

BOOST_AUTO_TEST_CASE(a_take_over_neither_fails_nor_mends_a_card) {
  FleetLedger ledger;
  ledger.apply({.cluster = "default", .change = NodeSet{payload_of<SetNode>(usual_node).node}}, {});
  atlas = Atlas{ledger};
  put(of_gpu("DEV_XID_ERRORS", "79"));
  BOOST_TEST(after(of_gpu("DEV_XID_ERRORS", "79") + of_gpu("DEV_ROW_REMAP_FAILURE", "0"), 100) ==
             "");
  BOOST_TEST(count(Fate::old_fault) == 1);
  BOOST_TEST(after(of_gpu("DEV_XID_ERRORS", "48"), 130) == card_sample(R"("healthy":false)"));
}

BOOST_AUTO_TEST_CASE(telegrafs_totals_are_left_out) {
  Bench bench{"format: influx"};
  BOOST_TEST(bench.after(
                 "cpu,cpu=cpu0 usage_idle=25,usage_iowait=25\ncpu,cpu=cpu1 "
                 "usage_idle=0\ncpu,cpu=cpu-total usage_idle=12.5\nmem total=100i,available=60i") ==
             R"({"node":"n1","usage":{"cpu":1.5,"memory":40.0}})");
}

BOOST_AUTO_TEST_CASE(other_names_can_be_mapped) {
  Bench bench{
      "format: prometheus, rename: {p7: eth0}, metrics: [{name: bits, as: tx_bytes, kind: gauge, "
      "scale: 0.125, label: nic, where: {way: out}}, {name: rtt, as: delay, kind: gauge, label: "
      "nic}]"};
  BOOST_TEST(bench.after("bits{nic=\"p7\",way=\"out\"} 800\nbits{nic=\"p7\",way=\"in\"} "
                         "9000\nrtt{nic=\"p7\"} 0.002") ==
             link_sample(R"("used_bps":800.0,"delay_ms":2.0)"));
}

BOOST_AUTO_TEST_CASE(series_are_bounded_and_forgotten) {
  std::string many;
  for (std::size_t cpu = 0; cpu <= series_per_subject; ++cpu) {
    many += fmt::format("node_cpu_seconds_total{{mode=\"idle\",cpu=\"{}\"}} 1\n", cpu);
  }
  after(many);
  BOOST_TEST(count(Fate::too_many_series) == 1);
  review(700);
  BOOST_TEST(after("node_memory_MemTotal_bytes 9\nnode_memory_MemAvailable_bytes 4", 700) ==
             R"({"node":"n1","usage":{"memory":5.0}})");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::telemetry
