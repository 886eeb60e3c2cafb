#include "codec/overflow_settings.hpp"

#include <fmt/format.h>
#include "codec/policy_values.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// It leaves room for the number in a request's name, which is a label's value.
constexpr std::size_t group_name_bytes = 48;

Units read_node_units(const ConfigEntry& entry, ConfigWalk& walk) {
  Units units = units_in(entry, walk);
  for (const auto& [name, amount] : units) {
    if (is_accelerator(name) &&
        (amount % whole_card.count != 0 || amount > (whole_card * limits::cards_per_node).count)) {
      Field{}.refuse(fmt::format("a node has a whole number of {} cards, up to {}", name,
                                 limits::cards_per_node));
    }
  }
  std::erase_if(units, [](const auto& one) { return one.second == 0; });
  if (units.empty()) {
    Field{}.refuse("names nothing that a node has; write such as {gpu: 8, cpu: 96}");
  }
  return units;
}

OverflowGroup read_overflow_group(const ConfigEntry& item, ConfigWalk& walk) {
  using namespace std::chrono_literals;
  constexpr double most_money = 1e12;
  OverflowGroup group;
  NodeTemplate& node = group.node;
  const auto read_name = [&](const ConfigEntry& entry) {
    group.name = required_name(single_value(entry.value), {});
    check_bytes(group.name, group_name_bytes, {});
  };
  walk.read_keys(
      item,
      {{"name", read_name, true},
       key_for("cluster", node.cluster, any_name()),
       {"labels", [&](const ConfigEntry& entry) { node.labels = labels_in(entry, walk); }},
       {"resources",
        [&](const ConfigEntry& entry) { node.resources = read_node_units(entry, walk); }, true},
       key_for("model", node.model, any_name()),
       key_for("max_nodes", group.max_nodes, count_within(0, limits::nodes_per_overflow_group),
               true),
       key_for("price", group.price, number_up_to(most_money)),
       key_for("budget", group.budget, number_up_to(most_money)),
       key_for("startup", group.startup, duration_within(1s, 6h)),
       key_for("idle", group.idle, duration_within(0s, 24h))});
  node.cluster = node.cluster.empty() ? group.name : node.cluster;
  return group;
}

}  // namespace

std::vector<OverflowGroup> read_overflow(const ConfigEntry& list, ConfigWalk& walk,
                                         const Policy& policy) {
  std::vector<OverflowGroup> groups;
  each_named(list, walk, limits::overflow_groups, "group", [&](const ConfigEntry& item) {
    const OverflowGroup& group = groups.emplace_back(read_overflow_group(item, walk));
    if (policy.leases_out(group.node.cluster)) {
      walk.note(item.line, item.key + ".cluster",
                fmt::format("cluster {} has a lease; give rented nodes a cluster with none",
                            in_quotes(group.node.cluster)));
    }
    if (group.budget && group.price == 0) {
      walk.note(item.line, item.key + ".budget",
                "needs a 'price' above 0, for one node and one hour");
    }
  });
  return groups;
}

}  // namespace weir
