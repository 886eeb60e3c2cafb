// The part of the router that takes the events about nodes and links.
#include <fmt/format.h>

#include "core/fleet/router.hpp"
#include "core/model/limits.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

void Router::route_topology(const Tick& tick) {
  const FleetLedger& ledger = recorder_.ledger();
  for (std::size_t index = 0; index < tick.events.size(); ++index) {
    const Event& event = tick.events[index];

    const auto remove = [&](const auto* known, const Change& change) {
      if (in_time(event, tick.now) && known != nullptr) {
        record({.cluster = known->cluster, .change = change});
      }
    };
    std::visit(Overloaded{
                   [&](const SetNode&) { set_node(tick, index); },
                   [&](const SetLink& given) {
                     const SharedLinkSpec* known = ledger.find_link(given.link.name);
                     if (may_join(index, "link", given.link.name, given.link.cluster,
                                  known != nullptr ? &known->cluster : nullptr) &&
                         in_time(event, tick.now) && (known == nullptr || *known != given.link)) {
                       record({.cluster = given.link.cluster, .change = LinkSet{given.link}});
                     }
                   },
                   [&](const RemoveNode& given) {
                     remove(ledger.find_node(given.name), NodeRemoved{given.name});
                   },
                   [&](const RemoveLink& given) {
                     remove(ledger.find_link(given.name), LinkRemoved{given.name});
                   },
                   [&](const Drain&) { drain(tick, index); },
                   [&](const SetTariff&) { tariff(tick, index); },
                   [&](const PauseMigration& given) {
                     if (in_time(event, tick.now) && given.paused != ledger.migration_paused()) {
                       record({.change = MigrationPaused{given.paused}});
                     }
                   },
                   [](const auto&) {},
               },
               event.payload);
  }
}

void Router::set_node(const Tick& tick, std::size_t index) {
  const Event& event = tick.events[index];
  std::shared_ptr<const NodeSpec> node = std::get<SetNode>(event.payload).node;
  const NodeSpec* known = recorder_.ledger().find_node(node->name);
  if (known == nullptr && node->describes == Describes::links) {
    recorder_.refuse(
        {index,
         {},
         "node.describes",
         fmt::format("node '{}' is not registered, so its links cannot be added yet", node->name)});
    return;
  }
  if (!may_join(index, "node", node->name, node->cluster,
                known != nullptr ? &known->cluster : nullptr) ||
      !in_time(event, tick.now)) {
    return;
  }
  if (node->describes != Describes::all) {
    node = std::make_shared<const NodeSpec>(merged(known, *node));
  }
  if (known == nullptr || *known != *node) {
    record({.cluster = node->cluster, .change = NodeSet{node}});
  }
}

bool Router::may_join(std::size_t index, const std::string& kind, const std::string& name,
                      const std::string& cluster, const std::string* present) {
  const auto& clusters = recorder_.ledger().clusters();
  std::string objection;
  if (present != nullptr && *present != cluster) {
    objection = fmt::format(
        "{0} '{1}' is in cluster '{2}', not '{3}'; to move it, send "
        "`{0}_removed` first",
        kind, name, *present, cluster);
  } else if (!clusters.contains(cluster) && clusters.size() >= limits::clusters) {
    objection = fmt::format("a shard holds at most {} clusters", limits::clusters);
  } else {
    return true;
  }
  recorder_.refuse({index, {}, kind + ".cluster", std::move(objection)});
  return false;
}

void Router::drain(const Tick& tick, std::size_t index) {
  const auto& [name, card, undo] = std::get<Drain>(tick.events[index].payload);
  const std::string field = undo ? "undrain" : "drain";
  const NodeSpec* node = recorder_.ledger().find_node(name);
  if (node == nullptr) {
    recorder_.refuse(
        {index, {}, field + ".node", fmt::format("node '{}' is not registered", name)});
  } else if (!card.empty() && !index_of(node->cards, card)) {
    recorder_.refuse(
        {index, {}, field + ".card", fmt::format("node '{}' has no card '{}'", name, card)});
  } else if (in_time(tick.events[index], tick.now)) {
    record({.cluster = node->cluster, .change = CordonSet{name, card, !undo}});
  }
}

}  // namespace weir
