#include "core/cluster/domain.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "core/cluster/neighbours.hpp"
#include "core/model/lookup.hpp"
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

bool has_company(const ClusterLedger& ledger, const Affinity& rule) {
  return std::ranges::any_of(ledger.directory().near(rule), [&](BookingId id) {
    const Booking& booking = ledger.booking(id);
    return !booking.releasing && selects(rule, *booking.job) &&
           domain_of(*ledger.node(booking.node).spec, rule.over) != nullptr;
  });
}

/// With an anti-affinity to itself, a job has at most one task in each of that rule's domains.
template <typename Nodes>
std::int64_t ceiling_of(const ClusterLedger& ledger, const JobSpec& job, const Nodes& nodes,
                        const Affinity* apart, std::int64_t enough) {
  const std::int64_t per_node = job.layout.max_per_node > 0 ? job.layout.max_per_node : enough;
  std::set<std::string_view> taken;
  std::int64_t tasks = 0;
  for (auto id = nodes.begin(); id != nodes.end() && tasks < enough; ++id) {
    const NodeSpec& node = *ledger.node(*id).spec;
    const std::int64_t most =
        most_by_links(job.demand, node, std::min(per_node, most_tasks_on(job.demand, node)));
    if (const std::string* domain = apart != nullptr ? domain_of(node, apart->over) : nullptr) {
      tasks += most > 0 && taken.insert(*domain).second ? 1 : 0;
    } else {
      tasks += most;
    }
  }
  return std::min(tasks, enough);
}

template <typename Nodes>
std::int64_t ceiling_of(const ClusterLedger& ledger, const JobSpec& job, const Nodes& nodes,
                        std::int64_t enough) {
  std::int64_t most = ceiling_of(ledger, job, nodes, nullptr, enough);
  for (const Affinity& rule : job.layout.anti_affinity) {
    most = selects(rule, job) ? ceiling_of(ledger, job, nodes, &rule, most) : most;
  }
  return most;
}

}  // namespace

std::optional<Topology> topology_of(const JobSpec& job, const PlacementPolicy& policy) {
  if (!job.layout.topology && job.min_tasks > 1 && job.layout.spread.empty()) {
    return Topology{policy.topology_label};
  }
  return job.layout.topology;
}

Scope domain_in_use(const ClusterLedger& ledger, const JobKey& job, const std::string& label) {
  for (const BookingId id : ledger.directory().named(job.name)) {
    const Booking& booking = ledger.booking(id);
    const std::string* domain = domain_of(*ledger.node(booking.node).spec, label);
    if (booking.job->key == job && !booking.releasing && domain != nullptr) {
      return &ledger.directory().domains(label).at(*domain);
    }
  }
  return nullptr;
}

Scopes::Scopes(const ClusterLedger& ledger, const Order& order)
    : ledger_(ledger), job_(*order.job) {
  if (const auto& topology = job_.layout.topology; topology && topology->required) {
    keep_together(topology->label);
  }
  for (const Affinity& rule : job_.layout.affinity) {
    if ((order.together > 1 || !order.anchors.empty()) && selects(rule, job_) &&
        !has_company(ledger, rule)) {
      split(rule.over);
    }
  }
  conceivable_ = scopes_;
  // A task that went elsewhere would keep those with homes from ever returning.
  std::set<NodeId> homes;
  for (const std::string& name : order.anchors) {
    if (const NodeAccount* home = ledger.find_node(name)) {
      homes.insert(home->id);
    }
  }
  if (!homes.empty() && scopes_.size() > 1) {
    keep_those_with(homes);
  }
}

Scope Scopes::with(const NodeAccount& node) const {
  if (made_.empty()) {  // They are the directory's own.
    const std::string* domain = domain_of(*node.spec, name_);
    const Scope scope =
        domain != nullptr ? &ledger_.directory().domains(name_).at(*domain) : nullptr;
    return std::ranges::find(scopes_, scope) != scopes_.end() ? scope : nullptr;
  }
  if (scope_of_.empty()) {
    for (const Scope scope : scopes_) {
      for (const NodeId id : *scope) {
        scope_of_[id] = scope;
      }
    }
  }
  const Scope* found = lookup(scope_of_, node.id);
  return found != nullptr ? *found : nullptr;
}

void Scopes::keep_together(const std::string& label) {
  const Scope in_use = domain_in_use(ledger_, job_.key, label);
  if (in_use != nullptr && name_.empty()) {
    scopes_ = {in_use};
    name_ = label;
    return;
  }
  split(label);
  if (in_use != nullptr) {
    keep_those_with(*in_use);
  }
}

void Scopes::split(const std::string& label) {
  if (scopes_.empty()) {
    return;
  }
  name_ = label.empty() ? "node" : label;
  const auto divide = [&](const auto& nodes) {
    std::map<std::string_view, std::set<NodeId>> parts;
    for (const NodeId node : nodes) {
      if (const std::string* domain = domain_of(*ledger_.node(node).spec, label)) {
        parts[*domain].insert(node);
      }
    }
    for (auto& [domain, part] : parts) {
      scopes_.push_back(&made_.emplace_back(std::move(part)));
    }
  };
  for (const Scope scope : std::exchange(scopes_, {})) {
    if (scope != nullptr) {
      divide(*scope);
    } else if (label.empty()) {
      divide(ledger_.all_nodes());
    } else {
      for (const auto& [domain, nodes] : ledger_.directory().domains(label)) {
        scopes_.push_back(&nodes);
      }
    }
  }
}

void Scopes::keep_those_with(const std::set<NodeId>& nodes) {
  const auto has_none = [&](Scope scope) {
    return std::ranges::none_of(*scope, [&](NodeId node) { return nodes.contains(node); });
  };
  if (!std::ranges::all_of(scopes_, has_none)) {
    std::erase_if(scopes_, has_none);
  }
}

std::int64_t gang_ceiling(const ClusterLedger& ledger, const JobSpec& job, const Scopes& scopes,
                          std::int64_t enough) {
  std::int64_t most = 0;
  const std::vector<Scope>& all = scopes.conceivable();
  for (auto scope = all.begin(); scope != all.end() && most < enough; ++scope) {
    most = std::max(most, *scope != nullptr ? ceiling_of(ledger, job, **scope, enough)
                                            : ceiling_of(ledger, job, ledger.all_nodes(), enough));
  }
  return most;
}

}  // namespace weir
