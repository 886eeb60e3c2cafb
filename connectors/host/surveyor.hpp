// Keeps the host's inventory up to date, takes its samples, and logs what vanishes or fails.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "agent/measure.hpp"
#include "connectors/host/netlink.hpp"
#include "connectors/host/nvml.hpp"
#include "runtime/log.hpp"

namespace weir::host {

class Surveyor {
 public:
  /// `gpus` are those that the host had before. It waits for the driver, but not for long.
  Surveyor(const agent::AgentConfig& config, std::vector<agent::Gpu> gpus);

  void rediscover();
  /// Of the time since the last one.
  Sample sample();

  [[nodiscard]] const agent::Inventory& inventory() const { return inventory_; }
  /// Whether an interface has come back since the last call, without its queues.
  bool take_renewed() { return std::exchange(renewed_, false); }

 private:
  agent::HostCounters read_counters();
  void merge_gpus(const GpuDiscovery& found);
  void note_links(const agent::HostCounters& now);

  const agent::AgentConfig& config_;
  Nvml nvml_;
  agent::Inventory inventory_;
  std::set<std::string> unreachable_gpus_;  // By uuid.
  std::optional<Netlink> netlink_;
  agent::HostCounters last_;
  std::map<std::string, std::string> troubles_;  // As last logged, by interface.
  std::set<std::string> unrated_;
  LogThrottle netlink_warnings_;
  bool renewed_ = false;
};

}  // namespace weir::host
