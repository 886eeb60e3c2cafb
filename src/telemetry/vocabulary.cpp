#include "telemetry/vocabulary.hpp"

#include <algorithm>
#include <utility>

namespace weir::telemetry {
namespace {

using enum Signal;
using Rules = std::vector<MetricRule>;

constexpr double percent = 0.01;

MetricRule gauge(std::string name, Signal signal, double scale = 1, Labels where = {}) {
  return {std::move(name), signal, false, scale, "", std::move(where)};
}

MetricRule counter(std::string name, Signal signal, double scale = 1, Labels where = {}) {
  return {std::move(name), signal, true, scale, "", std::move(where)};
}

Rules dcgm_exporter() {
  return {gauge("DCGM_FI_DEV_GPU_UTIL", utilization, percent),
          gauge("DCGM_FI_PROF_GR_ENGINE_ACTIVE", utilization),
          gauge("DCGM_FI_PROF_PCIE_RX_BYTES", pcie_rx_bytes),
          gauge("DCGM_FI_PROF_PCIE_TX_BYTES", pcie_tx_bytes),
          gauge("DCGM_FI_DEV_XID_ERRORS", xid),
          gauge("DCGM_FI_DEV_ROW_REMAP_FAILURE", fault)};
}

Rules node_exporter() {
  constexpr double port_active = 4;
  return {counter("node_network_receive_bytes_total", rx_bytes),
          counter("node_network_transmit_bytes_total", tx_bytes),
          counter("node_network_receive_packets_total", rx_packets),
          counter("node_network_transmit_packets_total", tx_packets),
          counter("node_network_receive_drop_total", rx_drops),
          counter("node_network_transmit_drop_total", tx_drops),
          gauge("node_network_speed_bytes", speed),
          gauge("node_network_carrier", up),
          gauge("node_network_up", up),
          counter("node_qdisc_packets_total", queue_packets),
          counter("node_qdisc_drops_total", queue_drops),
          gauge("node_qdisc_backlog", queue_bytes),
          counter("node_infiniband_port_data_received_bytes_total", rx_bytes),
          counter("node_infiniband_port_data_transmitted_bytes_total", tx_bytes),
          gauge("node_infiniband_rate_bytes_per_second", speed),
          {.name = "node_infiniband_state_id", .signal = up, .equals = port_active},
          counter("node_cpu_seconds_total", cpu_idle, 1, {{"mode", "idle"}}),
          counter("node_cpu_seconds_total", cpu_waiting, 1, {{"mode", "iowait"}}),
          gauge("node_memory_MemTotal_bytes", memory_total),
          gauge("node_memory_MemAvailable_bytes", memory_available),
          counter("node_pressure_cpu_waiting_seconds_total", cpu_pressure),
          counter("node_pressure_memory_waiting_seconds_total", memory_pressure),
          counter("node_pressure_io_waiting_seconds_total", io_pressure)};
}

Rules telegraf() {
  constexpr double megabit = 125'000;
  constexpr double infiniband_word = 4;
  return {counter("net_bytes_recv", rx_bytes),
          counter("net_bytes_sent", tx_bytes),
          counter("net_packets_recv", rx_packets),
          counter("net_packets_sent", tx_packets),
          counter("net_drop_in", rx_drops),
          counter("net_drop_out", tx_drops),
          gauge("net_speed", speed, megabit),
          counter("infiniband_port_rcv_data", rx_bytes, infiniband_word),
          counter("infiniband_port_xmit_data", tx_bytes, infiniband_word),
          gauge("nvidia_smi_utilization_gpu", utilization, percent),
          gauge("cpu_usage_idle", cpu_idle, percent),
          gauge("cpu_usage_iowait", cpu_waiting, percent),
          gauge("mem_total", memory_total),
          gauge("mem_available", memory_available)};
}

Rules hostmetrics() {
  const Labels in{{"direction", "receive"}};
  const Labels out{{"direction", "transmit"}};
  return {counter("system.network.io", rx_bytes, 1, in),
          counter("system.network.io", tx_bytes, 1, out),
          counter("system.network.packets", rx_packets, 1, in),
          counter("system.network.packets", tx_packets, 1, out),
          counter("system.network.dropped", rx_drops, 1, in),
          counter("system.network.dropped", tx_drops, 1, out)};
}

Rules switch_ports(const std::string& counters, const std::string& packets,
                   const std::string& discards, const std::string& state) {
  return {counter(counters + "in-octets", rx_bytes),
          counter(counters + "out-octets", tx_bytes),
          counter(counters + "in-" + packets, rx_packets),
          counter(counters + "out-" + packets, tx_packets),
          counter(counters + "in-unicast-" + packets, rx_packets),
          counter(counters + "out-unicast-" + packets, tx_packets),
          counter(counters + "in-" + discards, rx_drops),
          counter(counters + "out-" + discards, tx_drops),
          gauge(state, up)};
}

}  // namespace

const Rules& built_in_rules() {
  static const Rules all = [] {
    const Rules openconfig = switch_ports("/interfaces/interface/state/counters/", "pkts",
                                          "discards", "/interfaces/interface/state/oper-status");
    const Rules sr_linux = switch_ports("/interface/statistics/", "packets", "discarded-packets",
                                        "/interface/oper-state");
    Rules rules;
    for (const Rules& group :
         {dcgm_exporter(), node_exporter(), telegraf(), hostmetrics(), openconfig, sr_linux}) {
      rules.insert(rules.end(), group.begin(), group.end());
    }
    return rules;
  }();
  return all;
}

Vocabulary::Vocabulary(const Rules& own) {
  for (const MetricRule& rule : built_in_rules()) {
    if (std::ranges::count(own, rule.name, &MetricRule::name) == 0) {
      rules_[rule.name].push_back(rule);
    }
  }
  for (const MetricRule& rule : own) {
    rules_[rule.name].push_back(rule);
  }
}

const MetricRule* Vocabulary::rule_for(const Point& point) const {
  const Rules& rules = rules_.find(point.name)->second;
  const auto found = std::ranges::find_if(rules, [&](const MetricRule& rule) {
    return std::ranges::all_of(
        rule.where, [&](const auto& label) { return point.label(label.first) == label.second; });
  });
  return found != rules.end() ? &*found : nullptr;
}

}  // namespace weir::telemetry
