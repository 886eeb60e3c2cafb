// One node's state and figures, and those of its cards.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "view/link_facts.hpp"

namespace weir::view {

/// Of a node or a card. The last that applies counts.
enum class Standing : std::uint8_t { ready, drained, unhealthy, suspect, returning, lost };
inline constexpr auto standing_names = std::to_array<std::string_view>(
    {"READY", "DRAINED", "UNHEALTHY", "SUSPECT", "RETURNING", "LOST"});

Standing standing_of(const NodeAccount& node);
Standing standing_of(const NodeAccount& node, std::size_t card);

/// A node's GPUs, FPGAs and NPUs together.
struct Accelerators {
  std::int64_t count = 0;
  Milli booked;
  double busy = 0;  // The sum of their measured utilisations.
};

Accelerators accelerators_of(const ClusterState& state, const NodeAccount& node);

struct NamedLink {
  const std::string* name = nullptr;
  bool shared = false;
  LinkFacts facts;
};

NamedLink link_on(LinkReader& reader, const NodeAccount& node, const std::string& name);
/// Among its own links and the shared ones that its cards name.
std::optional<NamedLink> worst_link(LinkReader& reader, const NodeAccount& node);

/// Calls `visit(cluster's state, its reader, node)` for every node, or for those of one cluster.
template <typename Visit>
void each_node(Mirror& mirror, const std::optional<std::string>& only, Visit visit) {
  for (const auto& [cluster, nodes] : mirror.ledger().clusters()) {
    if (only.value_or(cluster) != cluster) {
      continue;
    }
    ClusterState& state = mirror.cluster(cluster);
    LinkReader reader{state};
    for (const NodeId id : state.ledger().all_nodes()) {
      visit(state, reader, state.ledger().node(id));
    }
  }
}

}  // namespace weir::view
