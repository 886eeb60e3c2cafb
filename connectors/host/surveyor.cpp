#include "connectors/host/surveyor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/host/counters.hpp"
#include "connectors/host/hardware.hpp"
#include "connectors/host/system.hpp"
#include "core/model/lookup.hpp"

namespace weir::host {

Surveyor::Surveyor(const agent::AgentConfig& config, std::vector<agent::Gpu> gpus)
    : config_(config), nvml_(config), inventory_{.gpus = std::move(gpus)} {
  constexpr std::chrono::seconds driver_patience{6};
  nvml_.discovery(driver_patience);
  rediscover();
  last_ = read_counters();
  if (!last_.cpu_stalled && config.registers) {
    log(Severity::info, "no pressure stall figures are measured: the kernel has no /proc/pressure");
  }
}

void Surveyor::rediscover() {
  std::vector<std::string> unknown;
  const agent::Inventory found = discover(config_, unknown);
  inventory_.cpu = found.cpu;
  inventory_.memory = found.memory;
  inventory_.numa_nodes = found.numa_nodes;
  merge_nics(inventory_.nics, found.nics);
  for (const std::string& interface : unknown) {
    const bool known = std::ranges::any_of(
        inventory_.nics, [&](const agent::Nic& nic) { return nic.link.interface == interface; });
    if (!known && unrated_.insert(interface).second) {
      log(Severity::warning, fmt::format("interface {} is left out: it is missing or down, or has "
                                         "no speed; give it a 'bandwidth' under 'links'",
                                         interface));
    }
  }
  if (const std::optional<GpuDiscovery> gpus = nvml_.discovery({})) {
    merge_gpus(*gpus);
  }
}

/// Taking a GPU out of the node would hide its failure, so one that cannot be reached stays in it.
void Surveyor::merge_gpus(const GpuDiscovery& found) {
  std::vector<agent::Gpu> gpus = found.gpus;
  unreachable_gpus_.clear();
  for (const agent::Gpu& old : inventory_.gpus) {
    if (const auto same = std::ranges::find(gpus, old.uuid, &agent::Gpu::uuid);
        same != gpus.end()) {
      same->lost = old.lost;
    } else if (!found.complete && std::ranges::count(gpus, old.index, &agent::Gpu::index) == 0) {
      gpus.push_back(old);
      unreachable_gpus_.insert(old.uuid);
    }
  }
  std::ranges::sort(gpus, {}, &agent::Gpu::index);
  inventory_.gpus = std::move(gpus);
}

agent::HostCounters Surveyor::read_counters() {
  agent::HostCounters now = read_load();
  try {
    if (!netlink_) {
      netlink_.emplace();
    }
    now.links = read_links(*netlink_, inventory_.nics);
    now.at = steady_now();
    note_links(now);
  } catch (const std::runtime_error& error) {
    netlink_.reset();
    if (netlink_warnings_.allows(now.at)) {
      log(Severity::warning, error.what());
    }
  }
  return now;
}

void Surveyor::note_links(const agent::HostCounters& now) {
  for (const agent::Nic& nic : inventory_.nics) {
    const std::string& interface = nic.link.interface;
    const agent::LinkCounters* link = lookup(now.links.value(), interface);
    const agent::LinkCounters* before = last_.links ? lookup(*last_.links, interface) : link;
    renewed_ |= link != nullptr && (before == nullptr || before->index != link->index);
    const std::string trouble = link == nullptr ? "has vanished" : link->up ? "" : "is down";
    if (std::exchange(troubles_[interface], trouble) != trouble) {
      log(trouble.empty() ? Severity::info : Severity::warning,
          fmt::format("interface {} {}; link {} is reported {}", interface,
                      trouble.empty() ? "is back" : trouble, nic.link.name,
                      trouble.empty() ? "healthy" : "unhealthy"));
    }
  }
}

Sample Surveyor::sample() {
  const agent::HostCounters before = std::exchange(last_, read_counters());
  Sample sample = measure_host(config_, inventory_, before, last_);
  std::map<std::string, agent::GpuReading> readings = nvml_.take_readings();
  for (const std::string& uuid : unreachable_gpus_) {
    readings.try_emplace(uuid, agent::GpuReading{.lost = true});
  }
  for (agent::Gpu& gpu : inventory_.gpus) {
    if (const agent::GpuReading* reading = lookup(readings, gpu.uuid)) {
      if (reading->lost && !gpu.lost) {
        log(Severity::error,
            fmt::format("{} ({}) is lost, and is reported unhealthy", gpu.name(), gpu.uuid));
      }
      measure_gpu(gpu, *reading, sample);
    }
  }
  return sample;
}

}  // namespace weir::host
