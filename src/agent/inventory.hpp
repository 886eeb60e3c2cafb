// What a host has, and the events that register it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/config.hpp"

namespace weir::agent {

struct Nic {
  LinkConfig link;
  BitsPerSecond rate;
  std::string driver;
  std::optional<std::int32_t> numa;
  std::int64_t functions = 0;  // The virtual functions that tasks may take.
};

struct Gpu {
  int index = 0;
  std::string uuid;
  std::string model;
  Bytes memory;
  BitsPerSecond pcie;  // Zero where the driver does not say.
  std::optional<std::int32_t> numa;
  bool lost = false;  // Weir has been told so.

  bool operator==(const Gpu&) const = default;

  [[nodiscard]] std::string name() const { return "gpu" + std::to_string(index); }
  [[nodiscard]] std::string link() const { return name() + "-pcie"; }
};

struct Inventory {
  Milli cpu;
  Bytes memory;
  int numa_nodes = 0;
  std::vector<Nic> nics;
  std::vector<Gpu> gpus;
};

/// What the lanes carry each way, after their encoding. Zero for an unknown generation.
BitsPerSecond pcie_rate(unsigned generation, unsigned lanes);

/// The host's own NICs that the place is booked on.
std::vector<const Nic*> nics_in(const Placement& place, const std::vector<Nic>& nics);

/// Takes in what was found, and keeps the NICs that have gone, so that they can be reported down.
void merge_nics(std::vector<Nic>& known, const std::vector<Nic>& found);

/// The shared links that the host measures, and then the node.
std::vector<Event> registration(const AgentConfig& config, const Inventory& inventory);

}  // namespace weir::agent
