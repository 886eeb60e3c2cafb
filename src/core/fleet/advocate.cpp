#include "core/fleet/advocate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fleet/anchor.hpp"

namespace weir {
namespace {

/// Beyond those that must go together. A larger job plans again once these are placed.
constexpr std::int64_t most_planned_tasks = 256;

/// Whether the proposal is the hold that there is, less what has ended since.
bool is_same(const Hold& old, const Hold& next) {
  const auto order = [](const Occupant& one, const Occupant& other) {
    return std::tie(one.job, one.attempt) < std::tie(other.job, other.attempt);
  };
  std::vector<Occupant> before = old.awaited;
  std::ranges::sort(before, order);
  return old.kind == next.kind && std::ranges::is_permutation(old.places, next.places) &&
         std::ranges::all_of(next.awaited, [&](const Occupant& one) {
           return std::ranges::binary_search(before, one, order);
         });
}

}  // namespace

void Advocate::begin(bool anew, bool work_is_left) {
  planned_.clear();
  fruitless_.clear();
  beyond_moves_.clear();
  if (!anew && (work_is_left || review_.value_or(EngineTime::max()) > context_.now.engine)) {
    return;
  }
  const bool full = anew || wake_.value_or(EngineTime::max()) <= context_.now.engine;
  if (full) {
    wake_.reset();
    accounts_.take_changed();
  }
  review_ = wake_;
  if (anew) {
    queue_.forget_setbacks();
    return;
  }
  queue_.reopen_to_plan([&](JobId job, const Wants& wants) {
    note_times(job, wants);
    return (full || wants.held || may_wait(job, wants)) && would_plan(job, wants);
  });
}

void Advocate::end() {
  const std::optional<std::int32_t> top = queue_.top_priority();
  if (accounts_.take_changed() && top) {
    const Pools& pools = accounts_.pools();
    const PreemptionPolicy& policy = context_.policy->preemption;
    review_at(context_.now.engine + policy.interval,
              defragments() || !context_.policy->leases.empty() ||
                  (policy.enabled &&
                   (pools.tree().has_pools() || pools.runs_below(pools.tree().leaf_of({}), *top))));
  }
}

bool Advocate::defragments() const {
  const MigrationPolicy& policy = context_.policy->migration;
  return policy.enabled && policy.defrag_moves > 0 && recorder_.ledger().has_migratable_jobs();
}

void Advocate::look_again_for_moves() {
  review_at(context_.now.engine + context_.policy->migration.interval, true);
}

std::optional<EngineTime> Advocate::wake() const {
  return queue_.waiting_jobs() > 0 ? wake_ : std::nullopt;
}

void Advocate::review_at(EngineTime time, bool could_evict) {
  review_ = std::min(time, review_.value_or(time));
  if (could_evict) {
    wake_ = std::min(time, wake_.value_or(time));
  }
}

/// Jobs come of age all the time, so those reviews are on whole seconds.
void Advocate::note_times(JobId job, const Wants& wants) {
  const EngineTime now = context_.now.engine;
  if (const auto pardon = pardon_of(wants); pardon > now) {
    review_at(pardon.value(), true);
  }
  if (const HeldFor* held = recorder_.ledger().find_hold(wants.job->key)) {
    if (held->hold.review > now) {
      review_at(held->hold.review, held->hold.kind != HoldKind::waiting);
    }
  } else if (const EngineTime of_age = std::max(wants.since + context_.policy->placement.hold_after,
                                                queue_.next_hold(job));
             of_age > now && free_slots() > 0) {
    review_at(std::chrono::ceil<std::chrono::seconds>(of_age), false);
  }
}

std::optional<EngineTime> Advocate::pardon_of(const Wants& wants) const {
  return wants.refused ? std::optional{*wants.refused + context_.policy->placement.max_backoff}
                       : std::nullopt;
}

Rights Advocate::rights_of(const JobSpec& job) {
  accounts_.pools().refresh();
  Waiter waiter = accounts_.waiter(job);
  waiter.restless = recorder_.ledger().is_restless(job.key);
  return {accounts_.pools(), waiter};
}

PoolId Advocate::parent_of(const JobSpec& job) const {
  const PoolTree& tree = accounts_.pools().tree();
  return tree.pool(tree.leaf_of(job.pool)).parent();
}

Quota Advocate::quota(const Wants& wants) {
  const JobSpec& job = *wants.job;
  const Waiter waiter = accounts_.waiter(job);
  const Quota quota = quota_for(accounts_.pools(), waiter);
  if (quota.tasks >= wants.together || quota.reason != Reason::over_limit) {
    return quota;
  }
  const Rights rights = rights_of(job);
  std::vector<Waiter> passed = accounts_.patient_holders();
  std::erase_if(passed, [&](const Waiter& holder) {
    const Hold& hold = recorder_.ledger().find_hold(holder.job->key)->hold;
    const bool backfills = job.duration && context_.now.engine + *job.duration <= hold.start;
    return holder.job->key == job.key ||
           !(backfills || rights.passes(*holder.job, std::ssize(hold.places), wants.together));
  });
  return quota_for(accounts_.pools(), waiter, passed);
}

std::shared_ptr<const Rights> Advocate::rights_to_pass(const JobSpec& job) {
  return recorder_.ledger().holds().empty() ? nullptr
                                            : std::make_shared<const Rights>(rights_of(job));
}

bool Advocate::is_due(const HeldFor& held, const Wants& wants) const {
  return held.hold.review <= context_.now.engine || std::ssize(held.hold.places) < wants.together;
}

/// Held room stands idle, which a small fleet can afford least.
std::int64_t Advocate::free_slots() const {
  constexpr std::int64_t nodes_per_hold = 10;
  const std::int64_t affordable =
      std::max<std::int64_t>(recorder_.ledger().node_count() / nodes_per_hold, 1);
  return std::min(context_.policy->placement.max_holds, affordable) - accounts_.waiting_holds();
}

bool Advocate::may_wait(JobId job, const Wants& wants) const {
  const HeldFor* held = wants.held ? recorder_.ledger().find_hold(wants.job->key) : nullptr;
  const bool renews = held != nullptr && held->hold.kind == HoldKind::waiting && free_slots() >= 0;
  return wants.since + context_.policy->placement.hold_after <= context_.now.engine &&
         (renews || (free_slots() > 0 && queue_.next_hold(job) <= context_.now.engine &&
                     !fruitless_.contains({queue_.shape_of(job), std::nullopt})));
}

Advocate::Leave Advocate::leave_for(JobId job, const Wants& wants) {
  const JobSpec& spec = *wants.job;
  const Policy& policy = *context_.policy;
  const EngineTime now = context_.now.engine;
  const HeldFor* held = recorder_.ledger().find_hold(spec.key);
  if (planned_.contains(job) || wants.drop.value_or(EngineTime::max()) <= now) {
    return {};
  }
  const std::uint64_t shape = queue_.shape_of(job);
  Leave leave{.wait = may_wait(job, wants)};
  leave.evict = spec.kind != JobKind::batch && !policy.leases.empty();
  if (policy.preemption.enabled && !leave.evict) {
    const Rights rights = rights_of(spec);
    leave.evict = rights.outranks_any() || rights.is_owed(wants.together) ||
                  ((held != nullptr || !fruitless_.contains({shape, parent_of(spec)})) &&
                   rights.is_below_share(wants.together));
  }
  leave.evict = leave.evict && spec.preempts;
  leave.replace = wants.replacing > 0;
  leave.move = defragments() && !leave.replace && !beyond_moves_.contains(shape) &&
               quota(wants).tasks >= wants.together;
  return leave.any() && most_planned(wants) >= wants.together ? leave : Leave{};
}

/// Tasks that are being replaced give their part of a reservation to those that replace them.
std::int64_t Advocate::most_planned(const Wants& wants) const {
  const std::int64_t most = wants.together + most_planned_tasks;
  return std::min(most_admitted(accounts_.pools(), accounts_.waiter(*wants.job)), most) +
         (wants.job->preemptible ? 0 : wants.replacing);
}

bool Advocate::would_plan(JobId job, const Wants& wants) {
  // A hold is looked at even with no ground for another, and ends if it no longer stands.
  return (wants.held && !planned_.contains(job)) || leave_for(job, wants).any();
}

Petition Advocate::petition(JobId job) {
  const Wants& wants = queue_.wants(job);
  const Leave leave = leave_for(job, wants);
  const HeldFor* held = recorder_.ledger().find_hold(wants.job->key);
  const std::int64_t tasks =
      leave.evict ? most_planned(wants) : std::min(most_planned(wants), wants.replacing);
  Petition petition{
      context_, anchored(queue_.order_of(job, static_cast<std::size_t>(tasks)), recorder_.ledger()),
      leave.wait};
  petition.order.waited = context_.now.engine - wants.since;
  petition.order.evicts = leave.evict;
  petition.order.replaces = leave.replace;
  petition.may_move = leave.move;
  petition.order.just_refused = pardon_of(wants) > context_.now.engine;
  petition.order.rights = std::make_shared<const Rights>(rights_of(*wants.job));
  petition.evicts_first = leave.evict && petition.order.rights->is_owed(wants.together);
  if (held != nullptr && !is_due(*held, wants)) {
    petition.keep = true;
    petition.order.cluster = leave.evict ? petition.order.cluster : held->cluster;
  }
  planned_.insert(job);
  return petition;
}

/// A waiting hold stands for as long again as its job has waited, so that it comes to outlast the
/// tasks in its way, however often it moves to nodes that look better.
void Advocate::complete(Proposal& proposal, const Wants& wants) const {
  const Policy& policy = *context_.policy;
  const EngineTime now = context_.now.engine;
  Hold& hold = proposal.hold;
  std::set<std::string> nodes;
  for (const Placement& place : hold.places) {
    nodes.insert(place.node);
  }
  const std::string where = fmt::format(
      "room for {} is held on {}{}", count_of(std::ssize(hold.places), "task"), *nodes.begin(),
      nodes.size() > 1 ? " and " + count_of(std::ssize(nodes) - 1, "more node") : "");
  const std::string who = fmt::format("{}{} of {}", count_of(std::ssize(hold.awaited), "task"),
                                      hold.awaited.size() > 1 ? ", among them one" : "",
                                      to_text(hold.awaited.front().job));
  const auto roughly = [](Duration time) {
    constexpr std::chrono::minutes long_wait{5};
    return to_text(time > long_wait ? Duration{std::chrono::round<std::chrono::minutes>(time)}
                                    : time);
  };
  if (hold.kind == HoldKind::evicting) {
    hold.review = now + policy.preemption.grace + policy.placement.ack_timeout;
    hold.message = fmt::format("{}, and waits for the release of {}", where, who);
  } else if (hold.kind == HoldKind::moving) {
    hold.review = now + policy.migration.step_timeout;
    hold.message = fmt::format("{}, and waits for the migration of {}", where, who);
  } else if (hold.kind == HoldKind::pending) {
    hold.review = hold.start;
    hold.message = fmt::format("{}; preemption.min_runtime lets it take the place of {}, in {}",
                               where, who, roughly(hold.start - now));
  } else {
    hold.review = now + std::max(now - wants.since, policy.preemption.interval);
    hold.message = fmt::format("{}, and waits for the end of {}, expected in {}", where, who,
                               roughly(hold.start - now));
  }
}

bool Advocate::take_up(JobId job, const Petition& petition, const std::string& cluster,
                       std::optional<Proposal> proposal) {
  const Wants& wants = queue_.wants(job);
  const HeldFor* held = recorder_.ledger().find_hold(wants.job->key);
  // A share is no promise of a time, so no room stands idle for it while its victims are young.
  if (proposal && proposal->hold.kind == HoldKind::pending && proposal->by_share) {
    review_at(proposal->hold.start, true);
    proposal.reset();
  }
  if (petition.may_move &&
      (!proposal || petition.rank(proposal->hold.kind) < petition.rank(HoldKind::moving))) {
    beyond_moves_.insert(queue_.shape_of(job));
  }
  if (!proposal) {
    if (petition.order.evicts && !petition.order.just_refused) {
      fruitless_.emplace(queue_.shape_of(job), parent_of(*wants.job));
    }
    if (petition.may_wait) {
      queue_.next_hold(job) = context_.now.engine + petition.order.waited / 4;
    }
    if (petition.may_wait && quota(wants).tasks >= wants.together) {
      fruitless_.emplace(queue_.shape_of(job), std::nullopt);
    }
  } else if (petition.keep && held->cluster == cluster && proposal->moves.empty() &&
             is_same(held->hold, proposal->hold)) {
    return false;
  }
  if (proposal) {
    complete(*proposal, wants);
    if (petition.keep && held->hold.kind == HoldKind::waiting &&
        proposal->hold.kind == HoldKind::waiting) {
      proposal->hold.review = held->hold.review;
    }
  }
  const bool had_one = held != nullptr;
  if (had_one && (!proposal || held->cluster != cluster)) {
    set_hold(wants.job, std::string{held->cluster}, {});
  }
  if (!proposal) {
    return had_one;
  }
  freed_ |= had_one;
  const bool evicts = proposal->hold.kind == HoldKind::evicting;
  set_hold(wants.job, cluster, std::move(proposal->hold));
  for (Effect& move : proposal->moves) {
    recorder_.record(std::move(move), Recorder::Author::fleet);
  }
  for (Loss& eviction : evicts ? std::move(proposal->evictions) : std::vector<Loss>{}) {
    recorder_.mail().jobs[recorder_.ledger().id_of(eviction.job)].inputs.emplace_back(
        std::move(eviction));
  }
  return true;
}

void Advocate::amend(JobId job, Setback& setback) {
  const Wants& wants = queue_.wants(job);
  if (const HeldFor* held = recorder_.ledger().find_hold(wants.job->key)) {
    const bool evicting = held->hold.kind == HoldKind::evicting;
    setback.verdict = {JobState::waiting, evicting ? Reason::preempting : Reason::holding,
                       held->hold.message};
    setback.reliefs |= room_reliefs;
    setback.for_want_of_room = setback.personal = true;
  }
  if (setback.for_want_of_room) {
    note_times(job, wants);
    // It has been refused or is about to be dropped, and the next of its class may yet plan.
    setback.personal |=
        queue_.plan_is_due(job) && (pardon_of(wants) > context_.now.engine ||
                                    wants.drop.value_or(EngineTime::max()) <= context_.now.engine);
  }
}

}  // namespace weir
