#include "chargeback/capacity.hpp"

#include <optional>

#include "core/fleet/image.hpp"
#include "core/model/overloaded.hpp"

namespace weir::chargeback {
namespace {

/// Empty for a shared link; none for an effect that leaves the fleet as it is.
std::optional<std::string> node_changed_by(const Effect& effect) {
  using Result = std::optional<std::string>;
  return std::visit(Overloaded{
                        [](const NodeSet& set) -> Result { return set.node->name; },
                        [](const NodeRemoved& removed) -> Result { return removed.name; },
                        [](const HealthSet& set) -> Result { return set.node; },
                        [](const CordonSet& set) -> Result { return set.node; },
                        [](const LivenessSet& set) -> Result { return set.node; },
                        [](const LinkSet&) -> Result { return ""; },
                        [](const LinkRemoved&) -> Result { return ""; },
                        [](const auto&) -> Result { return std::nullopt; },
                    },
                    effect.change);
}

}  // namespace

Capacity::Capacity(const Image* image) {
  if (image == nullptr) {
    return;
  }
  for (const auto& [name, saved] : image->clusters) {
    Cluster& cluster = clusters_[name] = {saved.ledger};
    cluster.ledger.reindex();
    for (const NodeId node : cluster.ledger.all_nodes()) {
      cluster.supply.count(cluster.ledger.node(node), 1);
    }
  }
}

void Capacity::apply(const Effect& effect) {
  const std::optional<std::string> node = node_changed_by(effect);
  if (!node || effect.cluster.empty()) {
    return;
  }
  Cluster& cluster = clusters_[effect.cluster];
  const auto count = [&](std::int64_t sign) {
    if (const NodeAccount* account = cluster.ledger.find_node(*node)) {
      cluster.supply.count(*account, sign);
    }
  };
  count(-1);
  cluster.ledger.apply(effect, {});
  count(1);
  cluster.supply.note_link_change();
}

Amounts Capacity::total() {
  Amounts total;
  for (auto& [name, cluster] : clusters_) {
    if (auto news = cluster.supply.take_news(cluster.ledger)) {
      cluster.total = std::move(*news);
    }
    add(total, cluster.total);
  }
  return total;
}

}  // namespace weir::chargeback
