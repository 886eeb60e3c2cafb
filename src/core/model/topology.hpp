// Nodes, cards and links as their owners describe them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/resources.hpp"

namespace weir {

struct LinkSpec {
  std::string name;
  BitsPerSecond rate;  // Above zero.

  bool operator==(const LinkSpec&) const = default;

  WEIR_FIELDS(name, rate)
};

/// A link that cards of several nodes in one cluster are reached over.
struct SharedLinkSpec {
  std::string name;
  std::string cluster;
  BitsPerSecond rate;  // Above zero.

  bool operator==(const SharedLinkSpec&) const = default;

  WEIR_FIELDS(name, cluster, rate)
};

struct CardSpec {
  std::string name;
  CardKind kind = CardKind::gpu;
  std::string model;
  std::string uuid;
  Bytes memory;
  std::int64_t queues = 0;
  /// Distinct names. One that is not among the node's own links is a shared link.
  std::vector<std::string> path;
  std::optional<std::int32_t> numa;  // Not negative.
  std::vector<std::string> tags;     // Sorted and unique.

  bool operator==(const CardSpec&) const = default;

  WEIR_FIELDS(name, kind, model, uuid, memory, queues, path, numa, tags)
};

/// Two producers may share a node: one describes the host, and the other its links and the NICs on
/// them.
enum class Describes : std::uint8_t { all, host, links };

/// Names are unique among a node's links, and among its cards.
struct NodeSpec {
  std::string name;
  std::string cluster;
  Labels labels;
  HostResources resources;
  std::vector<LinkSpec> links;
  std::vector<CardSpec> cards;
  std::vector<Taint> taints;             // Sorted and unique.
  Describes describes = Describes::all;  // Never `links` in the ledger.

  bool operator==(const NodeSpec&) const = default;

  WEIR_FIELDS(name, cluster, labels, resources, links, cards, taints, describes)
};

/// Only a node that is alive takes work. One that has never sent a report always is.
enum class Liveness : std::uint8_t {
  alive,
  suspect,   // It is silent, and keeps its tasks.
  lost,      // It has been silent for long, and holds no bookings.
  returning  // It was lost and reports again, but may still run tasks from before.
};

std::string_view to_text(Liveness liveness);

/// Finds a card or a link by name, trying the position `likely` first.
template <typename Named>
std::optional<std::size_t> index_of(const std::vector<Named>& items, const std::string& name,
                                    std::size_t likely = 0) {
  if (likely < items.size() && items[likely].name == name) {
    return likely;
  }
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (items[index].name == name) {
      return index;
    }
  }
  return std::nullopt;
}

/// Whether two uuids show that other hardware has taken a card's name.
inline bool uuids_differ(const std::string& one, const std::string& other) {
  return !one.empty() && !other.empty() && one != other;
}

/// What the node is after `given`. `known` may be null, unless only the links are given.
NodeSpec merged(const NodeSpec* known, const NodeSpec& given);

/// For each card of `after`, its index in `before`; none for a card that is new or was replaced.
std::vector<std::optional<std::size_t>> card_origins(const NodeSpec& before, const NodeSpec& after);

}  // namespace weir
