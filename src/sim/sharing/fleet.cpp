#include "sim/sharing/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codec/config.hpp"
#include "core/model/limits.hpp"
#include "sim/csv_table.hpp"

namespace weir::sharing {
namespace {

constexpr std::int64_t gpus_per_nic = 2;
constexpr double most_disk = 1'000'000'000;  // GiB.

struct NodeKind {
  std::string_view name;
  std::int64_t gpus = 0;
  std::int64_t cores = 0;
  std::int64_t memory = 0;  // GiB, like the next.
  std::int64_t disk = 0;
};

constexpr NodeKind gpu_kind{"gpu", 8, 128, 1024, 6144};
constexpr NodeKind cpu_kind{"cpu", 0, 192, 1024, 2048};

std::size_t usual_nics(const NodeSpec& node) {
  return std::max<std::size_t>(node.cards.size() / gpus_per_nic, 1);
}

/// Neighbouring cards share a NIC.
void connect(NodeSpec& node, std::size_t nics) {
  for (std::size_t nic = 0; nic < nics; ++nic) {
    node.links.push_back({.name = fmt::format("nic{}", nic), .rate = nic_rate});
  }
  for (std::size_t card = 0; card < node.cards.size(); ++card) {
    node.cards[card].path = {node.links[card * nics / node.cards.size()].name};
  }
  if (node.cards.empty()) {
    node.labels = cpu_node_labels();
  }
}

/// It grows where an instance would not fit.
NodeSpec node_for(const NodeKind& kind, const InstanceList& list) {
  NodeSpec node{.cluster = "default",
                .resources = {.cpu = whole_card * kind.cores, .memory = {gibibyte * kind.memory}}};
  Milli& disk = node.resources.named[std::string(disk_resource)] = whole_card * kind.disk;
  Milli gpus = whole_card * kind.gpus;
  for (const Shape& shape : list.shapes) {
    if (shape.has_gpu() == (kind.gpus > 0)) {
      const HostResources& host = shape.resources.host;
      node.resources.cpu = std::max(node.resources.cpu, host.cpu);
      node.resources.memory = std::max(node.resources.memory, host.memory);
      disk = std::max(disk, host.named.empty() ? Milli{} : host.named.begin()->second);
      gpus = std::max(gpus, shape.resources.of(CardKind::gpu));
    }
  }
  for (std::int64_t card = 0; card < gpus.count / whole_card.count; ++card) {
    node.cards.push_back({.name = fmt::format("gpu{}", card)});
  }
  connect(node, usual_nics(node));
  return node;
}

Sum nodes_needed(const NodeSpec& node, const InstanceList& list) {
  const Amounts each = capacity_of({std::make_shared<const NodeSpec>(node)});
  Amounts demand;
  Sum most = 0;
  for (const Turn& turn : turns_of(list)) {
    const Shape& shape = list.shapes[list.instances[turn.instance].shape];
    if (shape.has_gpu() == node.cards.empty()) {
      continue;
    }
    add(demand, amounts_of(shape.resources), turn.arrives ? 1 : -1);
    most = std::max<Sum>(most, 1);
    for (const auto& [resource, amount] : demand) {
      most = std::max(most, (amount + each.at(resource) - 1) / each.at(resource));
    }
  }
  return most;
}

}  // namespace

TraceNodes derive_fleet(const std::string& file, const InstanceList& list) {
  TraceNodes nodes;
  for (const NodeKind& kind : {gpu_kind, cpu_kind}) {
    NodeSpec node = node_for(kind, list);
    const Sum count = nodes_needed(node, list);
    if (count + nodes.size() > max_trace_nodes) {
      throw InputError(
          fmt::format("{}: the instances need more than {} nodes", file, max_trace_nodes));
    }
    for (std::int64_t index = 0; index < count; ++index) {
      node.name = fmt::format("{}-{}", kind.name, index);
      nodes.push_back(std::make_shared<const NodeSpec>(node));
    }
  }
  return nodes;
}

TraceNodes read_fleet(const std::string& file, std::string_view text) {
  return read_nodes(file, text, [](const CsvTable& table, NodeSpec& node) {
    std::size_t nics = usual_nics(node);
    if (table.has("nics")) {
      nics = static_cast<std::size_t>(
          table.number("nics", static_cast<std::int64_t>(limits::links_per_node)));
    }
    if (nics == 0) {
      table.fail("nics", "a node needs at least one");
    }
    connect(node, nics);
    if (table.has("disk_gib")) {
      if (const Milli disk{std::llround(table.real("disk_gib", most_disk) * whole_card.real())}) {
        node.resources.named.emplace(disk_resource, disk);
      }
    }
  });
}

Labels cpu_node_labels() {
  return {{"role", "cpu"}};
}

Amounts capacity_of(const TraceNodes& nodes) {
  Amounts capacity;
  for (const auto& node : nodes) {
    Resources all{.host = node->resources, .bandwidth = nic_rate * std::ssize(node->links)};
    all.of(CardKind::gpu) = whole_card * std::ssize(node->cards);
    add(capacity, amounts_of(all));
  }
  return capacity;
}

}  // namespace weir::sharing
