#include "core/overflow/offer.hpp"

#include <algorithm>

#include "core/cluster/directory.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "core/placement/matching.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

NodeSpec node_like(const NodeTemplate& wanted) {
  NodeSpec node{.cluster = wanted.cluster, .labels = wanted.labels};
  const std::int64_t* gpu_memory = lookup(wanted.resources, "gpu_memory");
  for (const auto& [name, amount] : wanted.resources) {
    const auto* const kind =
        std::ranges::find(accelerator_kinds, name, [](CardKind one) { return to_text(one); });
    if (kind != accelerator_kinds.end()) {
      const CardSpec card{.kind = *kind,
                          .model = wanted.model,
                          .memory = {gpu_memory != nullptr ? *gpu_memory : 0}};
      node.cards.insert(node.cards.end(), static_cast<std::size_t>(amount / whole_card.count),
                        card);
    } else if (name == "queues") {
      node.cards.push_back({.kind = CardKind::nic, .queues = amount});
    } else if (name == "bandwidth") {
      node.links.push_back({name, {amount}});
    } else if (name == "cpu") {
      node.resources.cpu = {amount};
    } else if (name == "memory") {
      node.resources.memory = {amount};
    } else if (name != "gpu_memory") {
      node.resources.named[name] = {amount};
    }
  }
  return node;
}

/// All nodes of a group have the same labels, and so lie in one domain of each.
std::int64_t most_by_layout(const JobSpec& job, const Labels& labels) {
  const Layout& layout = job.layout;
  const auto lacks = [&](const std::string& label) {
    return !label.empty() && !labels.contains(label);
  };
  if ((layout.topology && layout.topology->required && lacks(layout.topology->label)) ||
      std::ranges::any_of(layout.spread, lacks, &Spread::over)) {
    return 0;
  }
  std::int64_t most = layout.max_per_node > 0 ? layout.max_per_node : limits::tasks_per_job;
  for (const Affinity& affinity : layout.anti_affinity) {
    if (job.tasks > 1 && selects(affinity, job)) {
      most = std::min<std::int64_t>(most, affinity.over.empty() ? 1 : 0);
    }
  }
  return most;
}

}  // namespace

std::int64_t tasks_per_rental(const Policy& policy, const OverflowGroup& group,
                              const JobSpec& job) {
  const NodeSpec node = node_like(group.node);
  if (rule_against(policy, job, node) != nullptr) {
    return 0;
  }
  std::int64_t tasks = most_tasks_on(job.demand, node);
  if (job.demand.resources.bandwidth) {
    tasks = std::min(tasks, node.links.empty()
                                ? 0
                                : node.links.front().rate.count / job.demand.headroom().count);
  }
  return std::min(tasks, most_by_layout(job, node.labels));
}

}  // namespace weir
