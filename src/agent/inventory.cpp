#include "agent/inventory.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::agent {
namespace {

std::vector<std::string> path_through(const Nic& nic) {
  std::vector<std::string> path{nic.link.name};
  path.insert(path.end(), nic.link.path.begin(), nic.link.path.end());
  return path;
}

/// The GPUs take the NICs of their NUMA node in turn or, failing those, all NICs.
const Nic* uplink_of(const Gpu& gpu, const std::vector<const Nic*>& nics) {
  std::vector<const Nic*> near = nics;
  std::erase_if(near, [&](const Nic* nic) { return nic->numa != gpu.numa; });
  const std::vector<const Nic*>& choice = near.empty() ? nics : near;
  return choice.empty() ? nullptr : choice[static_cast<std::size_t>(gpu.index) % choice.size()];
}

/// The operator's own word on a name stands.
template <typename Part>
void add_unless_given(std::vector<Part>& parts, Part part) {
  if (!index_of(parts, part.name)) {
    parts.push_back(std::move(part));
  }
}

}  // namespace

BitsPerSecond pcie_rate(unsigned generation, unsigned lanes) {
  constexpr std::array per_lane{0.0,
                                2.5e9 * 8 / 10,
                                5e9 * 8 / 10,
                                8e9 * 128 / 130,
                                16e9 * 128 / 130,
                                32e9 * 128 / 130,
                                64e9 * 242 / 256};
  constexpr std::int64_t megabit = 1'000'000;
  const double rate = generation < per_lane.size() ? per_lane.at(generation) * lanes : 0;
  return {std::llround(rate / megabit) * megabit};
}

std::vector<const Nic*> nics_in(const Placement& place, const std::vector<Nic>& nics) {
  const Path links = place.links();
  std::vector<const Nic*> found;
  for (const Nic& nic : nics) {
    if (!nic.link.shared && std::ranges::count(links, nic.link.name, &LinkName::name) > 0) {
      found.push_back(&nic);
    }
  }
  return found;
}

void merge_nics(std::vector<Nic>& known, const std::vector<Nic>& found) {
  const auto name_of = [](const Nic& nic) { return nic.link.name; };
  for (const Nic& nic : found) {
    const auto same = std::ranges::find(known, nic.link.name, name_of);
    if (same == known.end()) {
      known.push_back(nic);
    } else if (!nic.driver.empty() || same->driver.empty()) {
      *same = nic;
    }
  }
  std::ranges::sort(known, {}, name_of);
}

std::vector<Event> registration(const AgentConfig& config, const Inventory& inventory) {
  std::vector<Event> events;
  NodeSpec node = config.node;
  node.resources.cpu = node.resources.cpu ? node.resources.cpu : inventory.cpu;
  node.resources.memory = node.resources.memory ? node.resources.memory : inventory.memory;
  if (inventory.numa_nodes > 0) {
    node.labels.emplace("numa_nodes", std::to_string(inventory.numa_nodes));
  }
  std::vector<const Nic*> own;
  for (const Nic& nic : inventory.nics) {
    if (nic.link.shared) {
      events.push_back({.payload = SetLink{{nic.link.name, node.cluster, nic.rate}}});
      continue;
    }
    own.push_back(&nic);
    add_unless_given(node.links, {nic.link.name, nic.rate});
    add_unless_given(node.cards, {.name = nic.link.name,
                                  .kind = CardKind::nic,
                                  .model = nic.driver,
                                  .queues = nic.functions,
                                  .path = path_through(nic),
                                  .numa = nic.numa});
  }
  for (const Gpu& gpu : inventory.gpus) {
    const Nic* uplink = uplink_of(gpu, own);
    std::vector<std::string> path =
        uplink != nullptr ? path_through(*uplink) : std::vector<std::string>{};
    if (gpu.pcie) {
      add_unless_given(node.links, {gpu.link(), gpu.pcie});
      path.insert(path.begin(), gpu.link());
    }
    add_unless_given(node.cards, {.name = gpu.name(),
                                  .model = gpu.model,
                                  .uuid = gpu.uuid,
                                  .memory = gpu.memory,
                                  .path = std::move(path),
                                  .numa = gpu.numa});
  }
  if (config.registers) {
    events.push_back({.payload = SetNode{std::make_shared<const NodeSpec>(std::move(node))}});
  }
  return events;
}

}  // namespace weir::agent
