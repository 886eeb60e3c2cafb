#include "core/cluster/domain.hpp"

#include <algorithm>

#include "core/cluster/neighbours.hpp"
#include "core/placement/matching.hpp"

namespace weir {
namespace {

/// The sum of the node's own links bounds what a task's path through them can carry.
std::int64_t most_by_links(const Demand& demand, const NodeSpec& node, std::int64_t most) {
  const auto by_own_link = [&](const CardSpec& card) {
    return card.path.empty() || std::ranges::any_of(card.path, [&](const std::string& name) {
             return index_of(node.links, name).has_value();
           });
  };
  if (!demand.resources.bandwidth || !std::ranges::all_of(node.cards, by_own_link)) {
    return most;
  }
  std::int64_t tasks = 0;
  for (const LinkSpec& link : node.links) {
    tasks += link.rate.count / demand.headroom().count;
  }
  return std::min(tasks, most);
}

template <typename Nodes>
std::int64_t ceiling_of(const ClusterLedger& ledger, const JobSpec& job, const Nodes& nodes,
                        std::int64_t enough) {
  const std::int64_t per_node = job.layout.max_per_node > 0 ? job.layout.max_per_node : enough;
  std::int64_t tasks = 0;
  for (auto id = nodes.begin(); id != nodes.end() && tasks < enough; ++id) {
    const NodeSpec& node = *ledger.node(*id).spec;
    tasks += most_by_links(job.demand, node, std::min(per_node, most_tasks_on(job.demand, node)));
  }
  return std::min(tasks, enough);
}

}  // namespace

std::optional<Topology> topology_of(const JobSpec& job, const PlacementPolicy& policy) {
  if (!job.layout.topology && job.min_tasks > 1 && job.layout.spread.empty()) {
    return Topology{policy.topology_label};
  }
  return job.layout.topology;
}

const std::set<NodeId>* domain_in_use(const ClusterLedger& ledger, const JobKey& job,
                                      const std::string& label) {
  for (const BookingId id : ledger.directory().named(job.name)) {
    const Booking& booking = ledger.booking(id);
    const std::string* domain = domain_of(*ledger.node(booking.node).spec, label);
    if (booking.job->key == job && !booking.releasing && domain != nullptr) {
      return &ledger.directory().domains(label).at(*domain);
    }
  }
  return nullptr;
}

std::int64_t gang_ceiling(const ClusterLedger& ledger, const JobSpec& job, std::int64_t enough) {
  if (!job.layout.topology || !job.layout.topology->required) {
    return ceiling_of(ledger, job, ledger.all_nodes(), enough);
  }
  std::int64_t most = 0;
  for (const auto& [domain, nodes] : ledger.directory().domains(job.layout.topology->label)) {
    most = most < enough ? std::max(most, ceiling_of(ledger, job, nodes, enough)) : most;
  }
  return most;
}

}  // namespace weir
