#include "core/matrix/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace weir {
namespace {

constexpr std::int64_t shared_link_grades = 8;
constexpr std::size_t most_columns = 4096;

LinkState coarsen(LinkState link) {
  const std::int64_t grade = std::max<std::int64_t>(link.rate.count / shared_link_grades, 1);
  link.booked += std::exchange(link.spare, {});
  link.booked.count -= link.booked.count % grade;
  link.tenant_slack = 1;
  link.held = {};
  return link;
}

/// A column as its users meet it: the offers from best to worst, then the nearest refusal.
std::vector<Cell> in_rank(const Column& column) {
  std::vector<Cell> cells;
  column.walk_offers([&](Slot slot) {
    cells.push_back(column.at(slot));
    return true;
  });
  if (const auto slot = column.nearest_refusal()) {
    cells.push_back(column.at(*slot));
  }
  return cells;
}

}  // namespace

CapacityMatrix::CapacityMatrix(Evaluator evaluator, std::size_t cell_limit)
    : evaluator_(std::move(evaluator)), cell_limit_(cell_limit) {}

void CapacityMatrix::set_evaluator(Evaluator evaluator) {
  evaluator_ = std::move(evaluator);
  classes_.clear();
}

void CapacityMatrix::set_node(NodeId node, NodeState state) {
  const Slot slot = group_of(std::move(state));
  const auto [entry, added] = nodes_.try_emplace(node, slot);
  if (!added) {
    if (entry->second == slot) {
      return;
    }
    leave(node, std::exchange(entry->second, slot));
  }
  groups_[slot].members.insert(node);
  mark_dirty(slot);
}

void CapacityMatrix::remove_node(NodeId node) {
  if (const auto entry = nodes_.extract(node)) {
    leave(node, entry.mapped());
  }
}

void CapacityMatrix::set_shared_link(const std::string& name, const LinkState& state) {
  const auto entry = shared_links_.try_emplace(name).first;
  SharedLink& link = entry->second;
  link.exact = state;
  if (const LinkState coarse = coarsen(state); coarse != link.coarse) {
    link.coarse = coarse;
    for (const Slot slot : link.groups) {
      Group& group = mark_dirty(slot);
      group.relinked = group.changed;
    }
  }
  forget_if_unused(entry);
}

Slot CapacityMatrix::group_of(NodeState state) {
  const auto [entry, added] = slots_.try_emplace(std::move(state));
  if (!added) {
    return entry->second;
  }
  if (unused_slots_.empty()) {
    unused_slots_.push_back(static_cast<Slot>(groups_.size()));
    groups_.emplace_back();
  }
  const Slot slot = entry->second = unused_slots_.back();
  unused_slots_.pop_back();

  Group& group = mark_dirty(slot);
  group.revalued = group.changed;
  group.state = &entry->first;
  for (const LinkName& link : group.state->profile->links) {
    if (link.shared) {
      group.shared.push_back(shared_links_.try_emplace(link.name).first);
      group.shared.back()->second.groups.insert(slot);
    }
  }
  return slot;
}

void CapacityMatrix::leave(NodeId node, Slot slot) {
  Group& group = groups_[slot];
  group.members.erase(node);
  mark_dirty(slot);
  if (!group.members.empty()) {
    return;
  }
  for (const auto link : group.shared) {
    link->second.groups.erase(slot);
    forget_if_unused(link);
  }
  group.shared.clear();
  slots_.erase(slots_.find(*std::exchange(group.state, nullptr)));
  unused_slots_.push_back(slot);
}

void CapacityMatrix::forget_if_unused(SharedLinks::iterator link) {
  if (link->second.groups.empty() && link->second.exact == LinkState{}) {
    shared_links_.erase(link);
  }
}

CapacityMatrix::Group& CapacityMatrix::mark_dirty(Slot slot) {
  // A column that is further behind than there are groups is as quickly rebuilt.
  const std::size_t kept = 2 * groups_.size() + 64;
  if (dirty_.size() >= 2 * kept) {
    dirty_.erase(dirty_.begin(), dirty_.begin() + static_cast<std::ptrdiff_t>(kept));
    forgotten_ += kept;
  }
  dirty_.push_back(slot);
  groups_[slot].changed = version();
  return groups_[slot];
}

const CapacityMatrix::Class& CapacityMatrix::refresh(const Demand& demand) {
  auto entry = classes_.find(demand);
  const bool added = entry == classes_.end();
  if (added) {
    entry = classes_.emplace(demand, Class{Request(demand)}).first;
  }
  Class& cached = entry->second;
  cached.last_use = ++uses_;
  make_room();

  const bool linked = demand.uses_channel();
  const auto current = [&](Slot slot) {
    const Group& group = groups_[slot];
    const bool valid = std::max(group.revalued, linked ? group.relinked : 0) <= cached.version;
    return valid ? with_members(cached.column.at(slot), slot) : work_out(slot, cached.request);
  };

  if (added || cached.version < forgotten_) {
    std::vector<Cell> cells(groups_.size());
    for (Slot slot = 0; slot < cells.size(); ++slot) {
      cells[slot] = current(slot);
    }
    cached.column.assign(std::move(cells));
  } else {
    for (std::uint64_t seen = cached.version; seen < version(); ++seen) {
      // A group that changed several times is worked out once, at its last change.
      if (const Slot slot = dirty_[seen - forgotten_]; groups_[slot].changed == seen + 1) {
        cached.column.set(slot, current(slot));
      }
    }
  }
  cached.version = version();
  return cached;
}

void CapacityMatrix::make_room() {
  const std::size_t fitting = cell_limit_ / std::bit_ceil(groups_.size());
  while (classes_.size() > std::clamp<std::size_t>(fitting, 1, most_columns)) {
    classes_.erase(std::ranges::min_element(
        classes_, {}, [](const auto& entry) { return entry.second.last_use; }));
  }
}

NodeView CapacityMatrix::exact_view(Slot slot, const Request& request) {
  return view(slot, request, &SharedLink::exact);
}

NodeView CapacityMatrix::coarse_view(Slot slot, const Request& request) {
  return view(slot, request, &SharedLink::coarse);
}

NodeView CapacityMatrix::view(Slot slot, const Request& request, LinkState SharedLink::* shared) {
  const Group& group = groups_[slot];
  view_links_.clear();
  if (request.demand.uses_channel()) {
    view_links_ = group.state->own_links;
    for (const auto link : group.shared) {
      view_links_.push_back(link->second.*shared);
    }
  }
  return {*group.state->profile, *group.state, view_links_};
}

Cell CapacityMatrix::work_out(Slot slot, const Request& request) {
  if (groups_[slot].members.empty()) {
    return {};
  }
  ++evaluations_;
  const Evaluation result = evaluator_.evaluate(request, coarse_view(slot, request));
  if (const auto* refusal = std::get_if<Refusal>(&result)) {
    return with_members({.value = refusal->closeness(), .obstacle = refusal->obstacle}, slot);
  }
  return with_members({.value = std::get<Offer>(result).utility}, slot);
}

Cell CapacityMatrix::with_members(Cell cell, Slot slot) const {
  const std::set<NodeId>& members = groups_[slot].members;
  if (members.empty()) {
    return {};
  }
  cell.leader = *members.begin();
  cell.nodes = static_cast<std::uint32_t>(members.size());
  return cell;
}

std::vector<std::string> CapacityMatrix::differences_from(CapacityMatrix& rebuilt) {
  std::vector<std::string> differences;
  if (nodes_.size() != rebuilt.nodes_.size()) {
    return {
        fmt::format("the matrix has {} nodes, a rebuild {}", nodes_.size(), rebuilt.nodes_.size())};
  }
  for (const auto& [name, link] : rebuilt.shared_links_) {
    const auto mine = shared_links_.find(name);
    if (mine == shared_links_.end() || mine->second.exact != link.exact) {
      differences.push_back(fmt::format("shared link {} differs from a rebuild", name));
    }
  }
  for (const auto& [demand, cached] : classes_) {
    const Column& mine = refresh(demand).column;
    const Column& theirs = rebuilt.refresh(demand).column;
    if (in_rank(mine) != in_rank(theirs) || mine.tally() != theirs.tally()) {
      differences.emplace_back("a column's ranking differs from a rebuild");
    }
    for (const auto& [node, slot] : rebuilt.nodes_) {
      if (!nodes_.contains(node) || mine.at(nodes_.at(node)) != theirs.at(slot)) {
        differences.push_back(fmt::format("a cell of node {} differs from a rebuild", node));
      }
    }
  }
  std::ranges::sort(differences);
  return differences;
}

}  // namespace weir
