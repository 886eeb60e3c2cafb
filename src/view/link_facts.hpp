// One link's figures, and whether it is in trouble.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/fleet/mirror.hpp"

namespace weir::view {

/// From best to worst.
enum class Condition : std::uint8_t { ok, rising, stale, congested, down };
inline constexpr auto condition_names =
    std::to_array<std::string_view>({"OK", "RISING", "STALE", "CONGESTED", "DOWN"});

/// Traffic of this part of the usable rate counts as congestion.
inline constexpr double congested_load = 0.9;

struct LinkFacts {
  Condition condition = Condition::ok;
  LinkState state;
  // As a task with no limit on delay would find them.
  BitsPerSecond capacity;
  BitsPerSecond headroom;
  std::optional<LinkOutlook> outlook;  // None if it has never been sampled.
  bool reports_traffic = false;
  std::int32_t troubled = 0;  // Tasks that are outside their limits by its fault, or soon will be.

  /// What is measured or, if that is more, what is booked and foreign; as a part of the rate.
  [[nodiscard]] double load() const;
  [[nodiscard]] std::pair<Condition, double> severity() const { return {condition, load()}; }
};

/// Reads the links of one cluster at one moment.
class LinkReader {
 public:
  explicit LinkReader(const ClusterState& state);

  [[nodiscard]] LinkFacts read(const LinkKey& link) const;
  /// The same for a link that many nodes will ask about.
  const LinkFacts& read_shared(const std::string& name);

 private:
  const ClusterState& state_;
  std::map<LinkKey, std::int32_t> troubled_;
  absl::flat_hash_map<std::string, LinkFacts> shared_;
};

/// These point into the mirror. `node` is null for a shared link.
struct LinkPlace {
  const std::string* cluster = nullptr;
  const NodeAccount* node = nullptr;
  const std::string* name = nullptr;

  [[nodiscard]] LinkKey key() const {
    return {node != nullptr ? node->id : LinkKey::shared, *name};
  }
};

/// Calls `visit(place, facts)` for every registered link, in no order.
template <typename Visit>
void each_link(Mirror& mirror, Visit visit) {
  std::map<std::string_view, LinkReader> readers;
  for (const auto& [cluster, nodes] : mirror.ledger().clusters()) {
    const ClusterState& state = mirror.cluster(cluster);
    const LinkReader& reader = readers.try_emplace(cluster, state).first->second;
    for (const NodeId id : state.ledger().all_nodes()) {
      const NodeAccount& node = state.ledger().node(id);
      for (const LinkSpec& link : node.spec->links) {
        visit(LinkPlace{&cluster, &node, &link.name}, reader.read({id, link.name}));
      }
    }
  }
  for (const auto& [name, link] : mirror.ledger().shared_links()) {
    visit(LinkPlace{&link.cluster, nullptr, &name}, readers.at(link.cluster).read({.name = name}));
  }
}

}  // namespace weir::view
