// Nodes, cards and links as their owners describe them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/resources.hpp"

namespace weir {

struct LinkSpec {
  std::string name;
  BitsPerSecond rate;  // Above zero.

  bool operator==(const LinkSpec&) const = default;
};

/// A link that cards of several nodes in one cluster are reached over.
struct SharedLinkSpec {
  std::string name;
  std::string cluster;
  BitsPerSecond rate;  // Above zero.

  bool operator==(const SharedLinkSpec&) const = default;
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

  bool operator==(const CardSpec&) const = default;
};

/// Names are unique among a node's links, and among its cards.
struct NodeSpec {
  std::string name;
  std::string cluster;
  Labels labels;
  HostResources resources;
  std::vector<LinkSpec> links;
  std::vector<CardSpec> cards;

  bool operator==(const NodeSpec&) const = default;
};

}  // namespace weir
