#include "core/sharing/rights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/lookup.hpp"

namespace weir {
namespace {

/// Parts are worked out in floating point, and amounts are whole units.
bool at_most(double amount, double bound) {
  constexpr double slack = 1e-12;
  return amount <= bound + (std::abs(bound) * slack);
}

Sum taken_from(const Draft& draft, PoolId pool, ResourceId resource) {
  const Sum* taken = lookup(draft.taken, std::pair{pool, resource});
  return taken != nullptr ? *taken : 0;
}

}  // namespace

/// One of the two parties: the waiting job as if it were placed, or a victim that still runs.
struct Rights::Side {
  const Pools& pools;
  Branch branch;
  const Ask& ask;
  const Draft& draft;
  std::optional<std::int64_t> arriving;  // For the waiting job: its tasks less those claimed.

  [[nodiscard]] double use(PoolId pool, const Portion& each) const {
    const Figures& sums = pools.figures(pool, each.resource);
    const Sum coming = arriving ? sums.claimed + (each.amount * *arriving) : 0;
    return static_cast<double>(sums.staying + coming - taken_from(draft, pool, each.resource));
  }
};

Rights::Rights(const Pools& pools, Waiter waiter)
    : pools_(pools),
      waiter_(waiter),
      leaf_(pools.tree().leaf_of(waiter.job->pool)),
      ask_(pools.tree().ask_of(waiter.job->demand.resources)) {}

bool Rights::outranks_any() const {
  return could_pass_on(*waiter_.job);
}

bool Rights::could_pass_on(const JobSpec& job) const {
  return pools_.runs_below(pools_.tree().leaf_of(job.pool), job.priority);
}

bool Rights::is_owed(std::int64_t tasks) const {
  const Draft draft{tasks};
  return pools_.any_borrows() && guarantee(own_side(whole_branch(), draft));
}

bool Rights::is_below_share(std::int64_t tasks) const {
  const Draft draft{tasks};
  return std::ranges::any_of(
             ask_, [&](const Portion& each) { return pools_.overdrawn(each.resource); }) &&
         within_share(own_side(whole_branch().first(1), draft), Rounding::up);
}

bool Rights::may_take_from(std::string_view pool, std::int64_t tasks) const {
  const auto [own_branch, other_branch] = branches(pool);
  if (own_branch.empty() ||
      std::ranges::any_of(ask_, [&, leaf = other_branch.front()](const Portion& each) {
        return pools_.figures(leaf, each.resource).leaving > 0;
      })) {
    return true;
  }
  if (std::ranges::any_of(other_branch,
                          [&](PoolId id) { return pools_.keeps_to_reservation(id); })) {
    return false;
  }
  // Victims in its own branch can bring it within a reservation as the plan goes on.
  if (is_owed(tasks) || outranks_any()) {
    return true;
  }
  return std::ranges::any_of(ask_, [&, &branch = other_branch](const Portion& each) {
    return std::ranges::all_of(branch, [&](PoolId id) {
      return static_cast<double>(pools_.figures(id, each.resource).staying) >
             pools_.fair_part(id, each.resource);
    });
  });
}

/// A task that a reservation guarantees would only take its room back from another pool. So it does
/// not yield to a job that makes no use of that reservation.
bool Rights::outranks(const JobSpec& victim, const Draft& draft) const {
  if (waiter_.restless || victim.priority >= waiter_.job->priority) {
    return false;
  }
  const Ask other_ask = pools_.tree().ask_of(victim.demand.resources);
  const auto resource = guarantee({pools_, whole_branch(), other_ask, draft});
  return !resource || asks_for(*resource);
}

std::optional<Ground> Rights::ground(const JobSpec& victim, std::int64_t tasks,
                                     const Draft& draft) const {
  const auto [own_branch, other_branch] = branches(victim.pool);
  if (own_branch.empty()) {
    return outranks(victim, draft) ? std::optional{Ground::priority} : std::nullopt;
  }
  const Ask other_ask = pools_.tree().ask_of(victim.demand.resources);
  const Side own = own_side(own_branch, draft);
  const Side other{pools_, other_branch, other_ask, draft};
  const std::optional<ResourceId> owed = guarantee(own);
  if (!owed && !keeps_share(other, tasks, Rounding::down)) {
    return std::nullopt;
  }
  const bool guaranteed = guarantee(other).has_value();
  // A guaranteed victim yields only a resource that comes later in the order than its own, so two
  // pools cannot take from each other in turn.
  if (owed && (!guaranteed || borrows(other, *owed))) {
    return Ground::reservation;
  }
  const auto by_share = [&](Rounding rounding) {
    return within_share(own, rounding) && keeps_share(other, tasks, rounding);
  };
  if (!guaranteed && !waiter_.restless && (by_share(Rounding::down) || by_share(Rounding::up))) {
    return Ground::share;
  }
  return std::nullopt;
}

bool Rights::passes(const JobSpec& holder, std::int64_t held, std::int64_t tasks) const {
  Draft draft{tasks};
  take(holder, -held, draft);
  return ground(holder, held, draft).has_value();
}

void Rights::take(const JobSpec& victim, std::int64_t tasks, Draft& draft) const {
  const PoolTree& tree = pools_.tree();
  for (const Portion& each : tree.ask_of(victim.demand.resources)) {
    for (const PoolId id : tree.pool(tree.leaf_of(victim.pool)).line) {
      draft.taken.try_emplace({id, each.resource}, 0).first->second += each.amount * tasks;
    }
  }
}

std::optional<std::pair<PoolId, ResourceId>> Rights::passed_limit(const Draft& draft) const {
  const Side own = own_side(whole_branch(), draft);
  for (const PoolId id : own.branch) {
    for (const Portion& each : ask_) {
      const auto& limit = pools_.tree().pool(id).terms[each.resource].limit;
      if (limit && own.use(id, each) > static_cast<double>(*limit)) {
        return std::pair{id, each.resource};
      }
    }
  }
  return std::nullopt;
}

bool Rights::lies_in(std::string_view pool, PoolId top) const {
  return std::ranges::count(pools_.tree().pool(pools_.tree().leaf_of(pool)).line, top) > 0;
}

bool Rights::takes(const JobSpec& job, ResourceId resource) const {
  return std::ranges::count(pools_.tree().ask_of(job.demand.resources), resource,
                            &Portion::resource) > 0;
}

std::string Rights::describe(Ground ground, const JobSpec& victim) const {
  if (ground == Ground::owner) {
    return "the cluster is only lent to batch work, and its owner comes first";
  }
  if (ground == Ground::priority) {
    return fmt::format("it has priority {}, and this job only {}", waiter_.job->priority,
                       victim.priority);
  }
  const PoolTree& tree = pools_.tree();
  const auto [own_branch, other_branch] = branches(victim.pool);
  const PoolId other = other_branch.back();
  const Ask used = tree.ask_of(victim.demand.resources);
  const auto bound_of = [&](ResourceId resource) {
    return ground == Ground::reservation ? pools_.reservation(other, resource)
                                         : pools_.entitlement(other, resource);
  };
  const auto over = std::ranges::find_if(used, [&](const Portion& each) {
    const bool at_issue = ground == Ground::share
                              ? asks_for(each.resource)
                              : tree.pool(PoolTree::root).terms[each.resource].reservation > 0;
    return at_issue && static_cast<double>(pools_.figures(other, each.resource).staying) >
                           bound_of(each.resource);
  });
  const std::string_view measure = ground == Ground::reservation ? "reservation" : "entitlement";
  std::string text =
      fmt::format("pool {} is within its {}", tree.pool(own_branch.back()).path, measure);
  if (over != used.end()) {
    const std::string& name = tree.resources()[over->resource];
    text += fmt::format(", and {} uses {} where its {} is {}", tree.pool(other).path,
                        amount_with_name(name, pools_.figures(other, over->resource).staying),
                        measure, amount_text(name, Sum{std::round(bound_of(over->resource))}));
  }
  return text;
}

std::pair<Rights::Branch, Rights::Branch> Rights::branches(std::string_view pool) const {
  const PoolTree& tree = pools_.tree();
  Branch own{tree.pool(leaf_).line};
  Branch other{tree.pool(tree.leaf_of(pool)).line};
  while (!own.empty() && !other.empty() && own.back() == other.back()) {
    own = own.first(own.size() - 1);
    other = other.first(other.size() - 1);
  }
  return {own, other};
}

Rights::Branch Rights::whole_branch() const {
  const Branch line{pools_.tree().pool(leaf_).line};
  return line.first(line.size() - 1);
}

Rights::Side Rights::own_side(Branch branch, const Draft& draft) const {
  return {pools_, branch, ask_, draft, draft.tasks - waiter_.held.claimed};
}

/// A task goes by its leading resource: the scarcest that it takes and that any pool reserves. A
/// pool guarantees it if it reserves that one, and has no more of any than it reserves.
std::optional<ResourceId> Rights::guarantee(const Side& side) const {
  const auto reserves = [&](PoolId id, const Portion& each) {
    return pools_.tree().pool(id).terms[each.resource].reservation > 0;
  };
  const auto* leading = std::ranges::find_if(
      side.ask, [&](const Portion& each) { return reserves(PoolTree::root, each); });
  const auto guarantees = [&](PoolId id) {
    return reserves(id, *leading) && std::ranges::all_of(side.ask, [&](const Portion& each) {
             return !reserves(id, each) ||
                    at_most(side.use(id, each), pools_.reservation(id, each.resource));
           });
  };
  if (leading != side.ask.end() && std::ranges::any_of(side.branch, guarantees)) {
    return leading->resource;
  }
  return std::nullopt;
}

bool Rights::borrows(const Side& side, ResourceId resource) const {
  const auto* each = std::ranges::find(side.ask, resource, &Portion::resource);
  return each != side.ask.end() && std::ranges::none_of(side.branch, [&](PoolId id) {
           return at_most(side.use(id, *each), pools_.reservation(id, resource));
         });
}

/// The remainder rule. A task of whole cards counts its pool's part in whole cards: a pool may get
/// up to the card below from any pool that keeps the card below its own, and likewise above.
double Rights::bound(PoolId pool, const Portion& each, Rounding rounding) const {
  const double part = pools_.fair_part(pool, each.resource);
  if (!PoolTree::is_card(each.resource) || each.amount < whole_card.count) {
    return part;
  }
  const double cards = std::round(part) / whole_card.real();
  return (rounding == Rounding::up ? std::ceil(cards) : std::floor(cards)) * whole_card.real();
}

bool Rights::within_share(const Side& side, Rounding rounding) const {
  return std::ranges::all_of(side.branch, [&](PoolId id) {
    return std::ranges::all_of(side.ask, [&](const Portion& each) {
      const bool shareless =
          pools_.tree().pool(id).terms[each.resource].share == 0 &&
          pools_.figures(pools_.tree().pool(id).parent(), each.resource).short_of;
      return !shareless && at_most(side.use(id, each), bound(id, each, rounding));
    });
  });
}

bool Rights::keeps_share(const Side& side, std::int64_t tasks, Rounding rounding) const {
  return std::ranges::any_of(side.ask, [&](const Portion& each) {
    return asks_for(each.resource) && std::ranges::all_of(side.branch, [&](PoolId id) {
             return at_most(bound(id, each, rounding),
                            side.use(id, each) - static_cast<double>(each.amount * tasks));
           });
  });
}

bool Rights::asks_for(ResourceId resource) const {
  return std::ranges::count(ask_, resource, &Portion::resource) > 0;
}

}  // namespace weir
