// From a host's counters to a sample.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "agent/inventory.hpp"

namespace weir::agent {

struct Traffic {
  std::uint64_t bytes = 0;
  std::uint64_t packets = 0;
  std::uint64_t drops = 0;
};

struct LinkCounters {
  int index = 0;  // An interface that is made anew has another.
  bool up = false;
  Traffic received;
  Traffic sent;
  std::uint64_t backlog = 0;  // In the root queue, less what the tasks' own limits hold back.
  std::uint64_t queue_drops = 0;
  std::uint64_t limit_drops = 0;  // Those among them that the tasks' own limits made.
  std::uint64_t queue_shape = 0;  // Drops compare only while this stays the same.
};

struct HostCounters {
  Duration at{};  // On the steady clock.
  std::optional<Duration> cpu_busy;
  std::optional<Bytes> memory_used;
  std::optional<Duration> cpu_stalled;
  std::optional<Duration> memory_stalled;
  std::optional<Duration> io_stalled;
  /// By interface; one that has vanished is not there. None if they could not be read.
  std::optional<std::map<std::string, LinkCounters>> links;
};

struct GpuReading {
  std::optional<double> utilization;
  std::optional<BitsPerSecond> pcie;  // The busier direction.
  bool lost = false;
};

/// NVML gives percent, and kilobytes a second.
GpuReading gpu_reading(std::optional<unsigned> utilization, std::optional<unsigned> sent,
                       std::optional<unsigned> received);

Sample measure_host(const AgentConfig& config, const Inventory& inventory,
                    const HostCounters& before, const HostCounters& after);

/// A card is called healthy only when it comes back, so that another's word on it stands.
void measure_gpu(Gpu& gpu, const GpuReading& reading, Sample& sample);

}  // namespace weir::agent
