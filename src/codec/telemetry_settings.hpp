// The `telemetry` section: where collectors' output is, and what its names mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/constraints.hpp"
#include "core/model/units.hpp"

namespace weir {

enum class TelemetryFormat : std::uint8_t {
  otlp_proto,
  otlp_json,
  influx,
  telegraf_json,
  prometheus_json,
  gnmic,
  prometheus
};

inline constexpr auto telemetry_formats =
    std::to_array<std::string_view>({"otlp_proto", "otlp_json", "influx", "telegraf_json",
                                     "prometheus_json", "gnmic", "prometheus"});

/// What a metric can say. A flow, such as `rx_bytes`, is so much a second.
enum class Signal : std::uint8_t {
  // Of a link.
  rx_bytes,
  tx_bytes,
  rx_packets,
  tx_packets,
  rx_drops,
  tx_drops,
  queue_packets,
  queue_drops,
  queue_bytes,
  speed,  // Bytes a second.
  loss,
  delay,  // Seconds.
  up,
  // Of a card. The first two go to its PCIe link.
  pcie_rx_bytes,
  pcie_tx_bytes,
  utilization,
  xid,
  fault,
  // Of a host.
  cpu_idle,  // Of one processor, as is the next.
  cpu_waiting,
  cpu_used,
  memory_total,
  memory_available,
  memory_used,
  cpu_pressure,
  memory_pressure,
  io_pressure
};

inline constexpr auto signal_names = std::to_array<std::string_view>({"rx_bytes",
                                                                      "tx_bytes",
                                                                      "rx_packets",
                                                                      "tx_packets",
                                                                      "rx_drops",
                                                                      "tx_drops",
                                                                      "queue_packets",
                                                                      "queue_drops",
                                                                      "queue_bytes",
                                                                      "speed",
                                                                      "loss",
                                                                      "delay",
                                                                      "up",
                                                                      "pcie_rx_bytes",
                                                                      "pcie_tx_bytes",
                                                                      "utilization",
                                                                      "xid",
                                                                      "fault",
                                                                      "cpu_idle",
                                                                      "cpu_waiting",
                                                                      "cpu_used",
                                                                      "memory_total",
                                                                      "memory_available",
                                                                      "memory_used",
                                                                      "cpu_pressure",
                                                                      "memory_pressure",
                                                                      "io_pressure"});

inline constexpr std::size_t most_telemetry_sources = 64;
inline constexpr std::size_t most_scrape_targets = 10'000;

struct MetricRule {
  std::string name;
  Signal signal = Signal::utilization;
  bool counter = false;          // Its rate counts, and not its value.
  double scale = 1;              // To the signal's unit.
  std::string label;             // Names the link, card or processor. Empty for the usual ones.
  Labels where;                  // Labels that a point must have.
  std::optional<double> equals;  // The signal is 1 at this value, and otherwise 0.
  std::string sum_over;          // A label whose series add up.

  bool operator==(const MetricRule&) const = default;
};

/// Where a switch port's readings go.
struct PortTarget {
  std::string node;  // Empty for a shared link.
  std::string link;

  bool operator==(const PortTarget&) const = default;
};

struct ScrapeTarget {
  std::string url;
  std::string node;  // Empty: found from the labels, or from the address.

  bool operator==(const ScrapeTarget&) const = default;
};

/// Has either a topic or targets.
struct TelemetrySource {
  std::string topic;
  std::vector<ScrapeTarget> targets;
  TelemetryFormat format = TelemetryFormat::prometheus;
  std::string shard;  // Empty for all.
  Duration interval = std::chrono::seconds{5};
  std::string token_file;
  std::string ca_file;

  std::string host_label;
  std::map<std::string, std::string> hosts;   // To nodes.
  std::map<std::string, std::string> rename;  // Interfaces to links, and GPU indices to cards.
  std::map<std::pair<std::string, std::string>, PortTarget> ports;  // By switch and interface.
  std::vector<MetricRule> metrics;  // These hide the built-in rules of the same name.
  /// Those after which NVIDIA advises a reset of the GPU or the machine.
  std::set<int> fatal_xids{48, 62, 64, 74, 79, 95, 109, 119, 120, 140, 143};

  bool operator==(const TelemetrySource&) const = default;
};

struct Config;
struct ConfigEntry;
class ConfigWalk;

/// Needs the rest of the configuration.
std::vector<TelemetrySource> read_telemetry(const ConfigEntry& list, const Config& config,
                                            ConfigWalk& walk);

/// Throws BadField, which never quotes the address: it may hold a password.
std::string parse_scrape_url(std::string_view text);
/// With no user, password or query.
std::string shown_url(std::string_view url);

}  // namespace weir
