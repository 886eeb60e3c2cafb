#include "core/sharing/pool_tree.hpp"

#include <algorithm>
#include <set>

#include "core/model/lookup.hpp"

namespace weir {

PoolTree::PoolTree(std::span<const PoolSpec> specs) {
  list_resources(specs);
  pools_.push_back({.path = "/", .line = {root}, .terms = std::vector<Terms>(resources_.size())});
  by_path_["/"] = root;
  std::map<PoolId, const PoolSpec*> listed;
  for (const PoolSpec& spec : specs) {
    listed[enlist(spec.path)] = &spec;
  }
  const PoolSpec implied;
  for (PoolId id = size(); id-- > 0;) {
    const PoolSpec& spec = listed.contains(id) ? *listed.at(id) : implied;
    for (ResourceId resource = 0; resource < resources_.size(); ++resource) {
      const Sum* reservation = lookup(spec.reservation, resources_[resource]);
      const Sum* limit = lookup(spec.limit, resources_[resource]);
      const double* share = lookup(spec.shares, resources_[resource]);
      Terms& terms = pools_[id].terms[resource];  // Has the sum of the children's reservations.
      terms = {reservation != nullptr ? *reservation : terms.reservation,
               limit != nullptr ? std::optional{*limit} : std::nullopt,
               share != nullptr ? *share : spec.share, reservation != nullptr || limit != nullptr};
      if (id != root) {
        pools_[pools_[id].parent()].terms[resource].reservation += terms.reservation;
      }
    }
    if (id == root || !pools_[id].children.empty()) {
      const PoolId own = add_child(id, pools_[id].path);
      pools_[id].leaf = own;
    }
  }
}

void PoolTree::list_resources(std::span<const PoolSpec> specs) {
  if (specs.empty()) {
    return;
  }
  std::set<std::string> named;
  const auto note = [&](const auto& by_name) {
    for (const auto& entry : by_name) {
      named.insert(entry.first);
    }
  };
  for (const PoolSpec& spec : specs) {
    note(spec.reservation);
    note(spec.limit);
    note(spec.shares);
  }
  for (const std::string_view name : built_in_resources) {
    named.erase(resources_.emplace_back(name));
  }
  resources_.insert(std::ranges::find(resources_, "cpu"), named.begin(), named.end());
}

PoolId PoolTree::enlist(std::string_view path) {
  PoolId id = root;
  for (std::size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    const auto [entry, added] = by_path_.try_emplace(std::string{path.substr(0, end)});
    if (added) {
      entry->second = add_child(id, entry->first);
    }
    id = entry->second;
  }
  return id;
}

PoolId PoolTree::add_child(PoolId parent, std::string path) {
  const PoolId id = size();
  Pool child{std::move(path), pools_[parent].line, {}, id, std::vector<Terms>(resources_.size())};
  child.line.insert(child.line.begin(), id);
  pools_[parent].children.push_back(id);
  pools_.push_back(std::move(child));
  return id;
}

bool PoolTree::knows(std::string_view path) const {
  return path.empty() || by_path_.contains(absl::string_view{path.data(), path.size()});
}

PoolId PoolTree::leaf_of(std::string_view path) const {
  for (; has_pools() && !path.empty(); path = parent_pool(path)) {
    if (const PoolId* id = lookup(by_path_, absl::string_view{path.data(), path.size()})) {
      return pools_[*id].leaf;
    }
  }
  return pools_[root].leaf;
}

/// Gives what `amounts_of` does, without its allocations: a plan asks this of every booking.
Ask PoolTree::ask_of(const Resources& resources) const {
  Ask ask;
  if (!has_pools()) {
    return ask;
  }
  ResourceId resource = 0;
  const auto next = [&](Sum amount) {
    if (amount != 0) {
      ask.push_back({resource, amount});
    }
    ++resource;
  };
  std::ranges::for_each(resources.accelerators, [&](Milli share) { next(share.count); });
  next(Sum{resources.gpu_memory.count} *
       std::max<std::int64_t>(resources.of(CardKind::gpu).count / whole_card.count, 1));
  next(resources.queues);
  next(resources.bandwidth.count);
  while (resource + 2 < resources_.size()) {
    const Milli* amount = lookup(resources.host.named, resources_[resource]);
    next(amount != nullptr ? amount->count : 0);
  }
  next(resources.host.cpu.count);
  next(resources.host.memory.count);
  return ask;
}

}  // namespace weir
