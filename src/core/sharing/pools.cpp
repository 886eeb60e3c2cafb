#include "core/sharing/pools.hpp"

#include <algorithm>
#include <limits>

#include "core/model/lookup.hpp"

namespace weir {
namespace {

constexpr double boundless = std::numeric_limits<double>::infinity();

double real(Sum amount) {
  return static_cast<double>(amount);
}

}  // namespace

Pools::Pools(PoolTree tree)
    : tree_(std::move(tree)),
      states_(tree_.size(), {std::vector<Figures>(tree_.resources().size())}),
      supply_(tree_.resources().size(), 0),
      scarce_(supply_.size()),
      overdrawn_(supply_.size()) {
  for (PoolId id = tree_.size(); id-- > 1;) {
    for (ResourceId resource = 0; resource < supply_.size(); ++resource) {
      at(tree_.pool(id).parent(), resource).committed +=
          std::max(at(id, resource).committed, tree_.pool(id).terms[resource].reservation);
    }
  }
  set_all_turns();
}

void Pools::set_supply(const Amounts& supply) {
  for (ResourceId resource = 0; resource < supply_.size(); ++resource) {
    const Sum* given = lookup(supply, tree_.resources()[resource]);
    const Sum amount = given != nullptr ? *given : 0;
    if (std::exchange(supply_[resource], amount) == amount) {
      continue;
    }
    dirty_.emplace(PoolTree::root, resource);
    for (PoolId id = 0; id < tree_.size(); ++id) {
      if (at(id, resource).short_of) {  // Its children's reservations may have changed.
        dirty_.emplace(id, resource);
      }
    }
  }
  charged_ = true;
  find_scarce();
  set_all_turns();
}

void Pools::charge(const JobSpec& job, const TaskCounts& counts, std::int64_t sign) {
  const PoolId leaf = tree_.leaf_of(job.pool);
  if (job.preemptible && counts.staying != 0) {
    auto& by_priority = states_[leaf].preemptible;
    by_priority[job.priority] += counts.staying * sign;
    if (by_priority.at(job.priority) == 0) {
      by_priority.erase(job.priority);
    }
  }
  if (!tree_.has_pools()) {
    return;
  }
  const std::int64_t pinned =
      job.preemptible ? 0 : counts.staying + counts.leaving + counts.claimed + counts.promised;
  for (const auto& [resource, amount] : tree_.ask_of(job.demand.resources)) {
    const Sum each = amount * sign;
    for (const PoolId id : tree_.pool(leaf).line) {
      Figures& sums = at(id, resource);
      sums.staying += each * counts.staying;
      sums.leaving += each * counts.leaving;
      sums.claimed += each * counts.claimed;
      sums.promised += each * counts.promised;
      sums.pinned += each * pinned;
    }
    want(leaf, resource, each * (counts.staying + counts.waiting));
    commit(leaf, resource, each * pinned);
  }
  charged_ = true;
  if (find_scarce()) {
    set_all_turns();
  } else {
    std::ranges::for_each(tree_.pool(leaf).line, [&](PoolId id) { set_turn(id); });
  }
}

void Pools::want(PoolId leaf, ResourceId resource, Sum more) {
  bool matters = false;  // To the division of the pool at hand.
  for (const PoolId id : tree_.pool(leaf).line) {
    if (matters) {
      dirty_.emplace(id, resource);
    }
    const Sum before = demand(id, resource);
    Figures& sums = at(id, resource);
    sums.wanted += more;
    more = demand(id, resource) - before;
    if (more == 0 || id == PoolTree::root) {
      return;
    }
    // A pool that wants more than it gets, before and after, changes nobody's part.
    matters =
        !at(tree_.pool(id).parent(), resource).short_of ||
        real(std::min(before, before + more)) <= std::max(sums.part, reservation(id, resource));
  }
}

void Pools::commit(PoolId leaf, ResourceId resource, Sum more) {
  for (const PoolId id : tree_.pool(leaf).line) {
    const Sum reserved = tree_.pool(id).terms[resource].reservation;
    Sum& committed = at(id, resource).committed;
    const Sum before = std::exchange(committed, committed + more);
    more = std::max(committed, reserved) - std::max(before, reserved);
  }
}

void Pools::refresh() {
  while (!dirty_.empty()) {
    const auto [pool, resource] = dirty_.extract(dirty_.begin()).value();
    redivide(pool, resource);
  }
  if (!std::exchange(charged_, false)) {
    return;
  }
  any_borrows_ = false;
  for (PoolId id = 1; id < tree_.size() && !any_borrows_; ++id) {
    any_borrows_ = !keeps_to_reservation(id);
  }
  for (ResourceId resource = 0; resource < supply_.size(); ++resource) {
    overdrawn_[resource] = false;
    for (PoolId id = 1; at(PoolTree::root, resource).staying > 0 && id < tree_.size(); ++id) {
      if (real(at(id, resource).staying) > fair_part(id, resource)) {
        overdrawn_[resource] = true;
        break;
      }
    }
  }
}

void Pools::redivide(PoolId pool, ResourceId resource) {
  const double amount = fair_part(pool, resource);
  Figures& sums = at(pool, resource);
  const bool was_short = std::exchange(sums.short_of, real(sums.wanted) > amount);
  if (!was_short && !sums.short_of) {
    return;
  }
  ++divisions_;
  const std::vector<PoolId>& children = tree_.pool(pool).children;
  const std::vector<double> parts = divide(amount, stakes(pool, resource));
  for (std::size_t index = 0; index < children.size(); ++index) {
    const PoolId child = children[index];
    const bool moved = std::exchange(at(child, resource).part, parts[index]) != parts[index];
    if ((moved || was_short != sums.short_of) && !tree_.pool(child).children.empty()) {
      dirty_.emplace(child, resource);
    }
  }
}

std::vector<Stake> Pools::stakes(PoolId pool, ResourceId resource) const {
  std::vector<Stake> stakes;
  stakes.reserve(tree_.pool(pool).children.size());
  for (const PoolId child : tree_.pool(pool).children) {
    const Terms& terms = tree_.pool(child).terms[resource];
    const double wanted = real(demand(child, resource));
    const double limit = terms.limit ? real(*terms.limit) : boundless;
    stakes.push_back({wanted, reservation(child, resource),
                      child == tree_.pool(pool).leaf ? wanted : limit, terms.share});
  }
  return stakes;
}

double Pools::reservation(PoolId pool, ResourceId resource) const {
  const double reserved = real(tree_.pool(pool).terms[resource].reservation);
  const Sum all = tree_.pool(PoolTree::root).terms[resource].reservation;
  return all > supply_[resource] ? reserved * real(supply_[resource]) / real(all) : reserved;
}

Sum Pools::demand(PoolId pool, ResourceId resource) const {
  const Sum wanted = figures(pool, resource).wanted;
  return std::min(wanted, tree_.pool(pool).terms[resource].limit.value_or(wanted));
}

double Pools::fair_part(PoolId pool, ResourceId resource) const {
  if (pool == PoolTree::root) {
    return real(supply_[resource]);
  }
  return figures(tree_.pool(pool).parent(), resource).short_of ? figures(pool, resource).part
                                                               : real(demand(pool, resource));
}

double Pools::entitlement(PoolId pool, ResourceId resource) const {
  double amount = real(supply_[resource]);
  const auto& line = tree_.pool(pool).line;
  for (std::size_t level = line.size() - 1; level-- > 0;) {
    const std::vector<PoolId>& siblings = tree_.pool(line[level + 1]).children;
    const auto place = std::ranges::find(siblings, line[level]) - siblings.begin();
    amount = divide(amount, stakes(line[level + 1], resource))[static_cast<std::size_t>(place)];
  }
  return amount;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a pool's path.
double Pools::spoken_for(PoolId pool, PoolId leaf, const Portion& more) const {
  const Figures& sums = figures(pool, more.resource);
  const std::vector<PoolId>& children = tree_.pool(pool).children;
  double sum = children.empty() ? static_cast<double>(sums.staying + sums.claimed + sums.promised +
                                                      (pool == leaf ? more.amount : 0))
                                : 0;
  for (const PoolId child : children) {
    sum += spoken_for(child, leaf, more);
  }
  return std::max(sum, reservation(pool, more.resource));
}

bool Pools::leaves_reservations(const JobSpec& job, std::int64_t tasks) const {
  return std::ranges::all_of(tree_.ask_of(job.demand.resources), [&](const Portion& each) {
    // Half a unit is for the rounding of reservations that have shrunk.
    return tree_.pool(PoolTree::root).terms[each.resource].reservation == 0 ||
           spoken_for(PoolTree::root, tree_.leaf_of(job.pool),
                      {each.resource, each.amount * tasks}) <=
               static_cast<double>(supply(each.resource)) + 0.5;
  });
}

bool Pools::keeps_to_reservation(PoolId pool) const {
  for (ResourceId resource = 0; resource < supply_.size(); ++resource) {
    if (const Sum used = figures(pool, resource).staying;
        used > 0 && real(used) > reservation(pool, resource)) {
      return false;
    }
  }
  return true;
}

bool Pools::runs_below(PoolId leaf, std::int32_t priority) const {
  const auto& by_priority = states_[leaf].preemptible;
  return !by_priority.empty() && by_priority.begin()->first < priority;
}

bool Pools::find_scarce() {
  bool changed = false;
  for (ResourceId resource = 0; resource < supply_.size(); ++resource) {
    const bool scarce =
        supply_[resource] > 0 && at(PoolTree::root, resource).wanted > supply_[resource];
    changed |= scarce != scarce_[resource];
    scarce_[resource] = scarce;
  }
  return changed;
}

/// Of the scarce resources, or of all while none is, the one of which it has the most counts.
void Pools::set_turn(PoolId pool) {
  const bool any_scarce = std::ranges::find(scarce_, true) != scarce_.end();
  State& state = states_[pool];
  bool owed = state.owed_children > 0;
  Turn turn{Turn::Tier::sharing, -boundless};
  for (ResourceId resource = 0; resource < supply_.size(); ++resource) {
    const Figures& sums = state.figures[resource];
    if (sums.wanted == 0 || supply_[resource] == 0 || (any_scarce && !scarce_[resource])) {
      continue;
    }
    const double excess =
        (real(sums.staying) - reservation(pool, resource)) / real(supply_[resource]);
    const double share = tree_.pool(pool).terms[resource].share;
    owed |= excess < 0 && sums.wanted > sums.staying;
    turn = std::max(turn, share > 0 ? Turn{Turn::Tier::sharing, excess / share}
                                    : Turn{Turn::Tier::shareless, excess});
  }
  if (owed) {
    turn.tier = Turn::Tier::owed;
  }
  const bool was_owed = std::exchange(state.turn, turn).tier == Turn::Tier::owed;
  if (pool != PoolTree::root && owed != was_owed) {
    states_[tree_.pool(pool).parent()].owed_children += owed ? 1 : -1;
  }
}

void Pools::set_all_turns() {
  for (PoolId id = tree_.size(); id-- > 0;) {
    set_turn(id);
  }
}

}  // namespace weir
