#include "core/matrix/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/model/lookup.hpp"
#include "core/model/prefetch.hpp"
#include "core/placement/matching.hpp"

namespace weir {
namespace {

constexpr std::int64_t shared_link_grades = 8;
constexpr std::size_t most_columns = 4096;
constexpr std::size_t least_cell_limit = std::size_t{1} << 21U;
constexpr std::size_t cells_per_node = 256;

LinkState coarsen(LinkState link) {
  const std::int64_t grade = std::max<std::int64_t>(link.rate.count / shared_link_grades, 1);
  link.booked += std::exchange(link.spare, {});
  link.booked.count -= link.booked.count % grade;
  link.tenant_slack = 1;
  link.held = {};
  return link;
}

/// The offers, from best to worst.
std::vector<Cell> in_rank(const Column& column) {
  std::vector<Cell> cells;
  column.walk_offers([&](Slot slot) {
    cells.push_back(column.at(slot));
    return true;
  });
  return cells;
}

Cell nearest_refusal(const Column& column) {
  const std::optional<Slot> slot = column.nearest_refusal();
  return slot ? column.at(*slot) : Cell{};
}

}  // namespace

CapacityMatrix::CapacityMatrix(Evaluator evaluator, std::optional<std::size_t> cell_limit)
    : evaluator_(std::move(evaluator)), cell_limit_(cell_limit) {}

void CapacityMatrix::set_evaluator(Evaluator evaluator) {
  evaluator_ = std::move(evaluator);
  classes_.clear();
  by_use_.clear();
  cells_ = 0;
  for (Group& group : groups_) {
    if (group.members.key_comp().scrambled != seating().scrambled) {
      group.members = Members(group.members.begin(), group.members.end(), seating());
      group.leader = group.members.empty() ? 0 : *group.members.begin();
    }
  }
}

void CapacityMatrix::set_scores(Evaluator evaluator) {
  evaluator_ = std::move(evaluator);
  ++scoring_;
}

std::vector<Rooms> CapacityMatrix::rooms() const {
  std::vector<std::pair<NodeId, const Group*>> led;
  for (const Group& group : groups_) {
    if (!group.members.empty()) {
      led.emplace_back(group.leader, &group);
    }
  }
  std::ranges::sort(led, {}, [](const auto& entry) { return entry.first; });
  std::vector<Rooms> rooms;
  rooms.reserve(led.size());
  for (const auto& [leader, group] : led) {
    if (const NodeState& state = *group->state;
        state.healthy && !state.cordoned && state.liveness == Liveness::alive) {
      rooms.push_back({group->room, total_of(state), std::ssize(group->members)});
    }
  }
  return rooms;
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
  Group& group = groups_[slot];
  group.members.insert(node);
  group.leader = *group.members.begin();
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
    groups_.push_back({.members = Members(seating())});
    outlines_.emplace_back();
  }
  const Slot slot = entry->second = unused_slots_.back();
  unused_slots_.pop_back();

  Group& group = mark_dirty(slot);
  group.revalued = group.changed;
  group.state = &entry->first;
  if (group.state->profile->unlabelled) {
    NodeState unlabelled = *group.state;
    unlabelled.profile = group.state->profile->unlabelled;
    group.twins = &*twinships_.try_emplace(std::move(unlabelled)).first;
    ++group.twins->second.groups;
  }
  group.room = room_of(*group.state);
  outlines_[slot] = Outline(*group.state);
  roomy_groups_ += outlines_[slot].has_whole_card() ? 1 : 0;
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
    group.leader = *group.members.begin();
    return;
  }
  roomy_groups_ -= std::exchange(outlines_[slot], {}).has_whole_card() ? 1 : 0;
  for (const auto link : group.shared) {
    link->second.groups.erase(slot);
    forget_if_unused(link);
  }
  group.shared.clear();
  if (auto* twins = std::exchange(group.twins, nullptr);
      twins != nullptr && --twins->second.groups == 0) {
    twinships_.erase(twinships_.find(twins->first));
  }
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

CapacityMatrix::Class CapacityMatrix::refresh(const Demand& demand, Ranked Cached::* which) {
  auto entry = classes_.find(demand);
  if (entry == classes_.end()) {
    entry = classes_.emplace(demand, Cached{Request(demand)}).first;
    entry->second.last_use = by_use_.insert(by_use_.end(), &entry->first);
  }
  Cached& cached = entry->second;
  by_use_.splice(by_use_.end(), by_use_, cached.last_use);

  Outline any_node;
  any_node.cpu = {};
  Ranked& ranked = cached.*which;
  cells_ -= ranked.column.size();
  catch_up(ranked, cached.request, which == &Cached::all ? any_node : cached.need);
  cells_ += ranked.column.size();
  make_room();
  return {cached.request, ranked.column};
}

void CapacityMatrix::catch_up(Ranked& ranked, const Request& request, const Outline& need) {
  Column& column = ranked.column;
  ++round_;
  const bool linked = request.demand.uses_channel();
  const bool rescored = std::exchange(ranked.scoring, scoring_) != scoring_;
  const std::optional<std::uint64_t> seen = std::exchange(ranked.version, version());
  const auto current = [&](Slot slot) {
    if (!outlines_[slot].covers(need)) {
      return Cell{};
    }
    const Group& group = groups_[slot];
    const Cell cell = column.at(slot);
    const bool valid = seen >= std::max(group.revalued, linked ? group.relinked : 0) &&
                       (!rescored || cell.obstacle);
    return valid ? with_members(cell, slot) : work_out(slot, request);
  };
  // Where much has changed, going through the groups is quicker than through their changes.
  const bool anew = seen < forgotten_ || rescored || version() - *seen > groups_.size() / 2;
  due_.clear();
  for (Slot slot = 0; anew && slot < slots(); ++slot) {
    if (outlines_[slot].covers(need)) {
      due_.push_back(slot);
    }
  }
  for (std::uint64_t change = anew ? version() : *seen; change < version(); ++change) {
    // A group that changed several times is worked out once, at its last change.
    if (const Slot slot = dirty_[change - forgotten_]; groups_[slot].changed == change + 1) {
      due_.push_back(slot);
    }
  }
  if (!anew) {
    std::ranges::for_each(due_, [&](Slot slot) { column.set(slot, current(slot)); });
    return;
  }
  std::vector<std::pair<Slot, Cell>> cells;
  cells.reserve(due_.size());
  for (std::span<const Slot> left = due_; !left.empty(); left = left.subspan(1)) {
    look_ahead(left);
    cells.emplace_back(left.front(), current(left.front()));
  }
  column.assign(cells);
}

/// In a large cluster a cell costs mostly the wait for its group's memory. Each pointer is followed
/// a few cells before the next one is needed.
void CapacityMatrix::look_ahead(std::span<const Slot> coming) const {
  if (coming.size() <= 6) {
    return;
  }
  prefetch(std::span{&groups_[coming[6]], 1});
  prefetch(std::span{groups_[coming[4]].state, 1});
  prefetch(std::span{groups_[coming[2]].state->cards});
  prefetch(std::span{groups_[coming[2]].state->profile.get(), 1});
  prefetch(std::span{groups_[coming[1]].state->profile->cards});
}

void CapacityMatrix::make_room() {
  const std::size_t limit =
      cell_limit_.value_or(std::max(least_cell_limit, cells_per_node * nodes_.size()));
  while (classes_.size() > most_columns || (cells_ > limit && classes_.size() > 1)) {
    const auto oldest = classes_.find(*by_use_.front());
    cells_ -= oldest->second.all.column.size() + oldest->second.with_room.column.size();
    by_use_.pop_front();
    classes_.erase(oldest);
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
  return {*group.state->profile, *group.state, group.room, view_links_};
}

Cell CapacityMatrix::work_out(Slot slot, const Request& request) {
  const Group& group = groups_[slot];
  const bool shares = group.twins != nullptr && request.demand.conditions.rules.empty() &&
                      labels_match(request.demand, group.state->profile->labels);
  if (shares && group.twins->second.round == round_) {
    return with_members(group.twins->second.cell, slot);
  }
  ++evaluations_;
  const Evaluation result = evaluator_.evaluate(request, coarse_view(slot, request));
  const auto* refusal = std::get_if<Refusal>(&result);
  const Cell cell = refusal != nullptr
                        ? Cell{.value = refusal->closeness(), .obstacle = refusal->obstacle}
                        : Cell{.value = std::get<Offer>(result).utility};
  if (shares) {
    group.twins->second.round = round_;
    group.twins->second.cell = cell;
  }
  return with_members(cell, slot);
}

Cell CapacityMatrix::with_members(Cell cell, Slot slot) const {
  const Members& members = groups_[slot].members;
  cell.leader = groups_[slot].leader;
  cell.seat = members.key_comp().seat(cell.leader);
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
  for (const Demand& demand : sorted_keys(classes_)) {
    const Cached* cached = lookup(classes_, demand);
    const bool whole = cached != nullptr && cached->all.version;
    const Column theirs = rebuilt.refresh(demand).column;
    const Column& mine = (whole ? refresh(demand) : shortlist(demand)).column;
    if (whole &&
        (nearest_refusal(mine) != nearest_refusal(theirs) || mine.tally() != theirs.tally())) {
      differences.emplace_back("a column's refusals differ from a rebuild");
    }
    for (const auto& [node, slot] : rebuilt.nodes_) {
      const Cell cell = nodes_.contains(node) ? mine.at(nodes_.at(node)) : Cell{};
      const bool passed_over = !whole && cell.nodes == 0 && theirs.at(slot).obstacle &&
                               theirs.at(slot).obstacle < Obstacle::stale;
      if (cell != theirs.at(slot) && !passed_over) {
        differences.push_back(fmt::format("a cell of node {} differs from a rebuild", node));
      }
    }
    if (const auto offers = in_rank(theirs);
        in_rank(mine) != offers || in_rank(shortlist(demand).column) != offers) {
      differences.emplace_back("a column's ranking differs from a rebuild");
    }
  }
  std::ranges::sort(differences);
  return differences;
}

}  // namespace weir
