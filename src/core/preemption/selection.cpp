#include "core/preemption/selection.hpp"

#include <algorithm>

#include "core/cluster/lifting.hpp"
#include "core/cluster/neighbours.hpp"
#include "core/rules/conditions.hpp"

namespace weir {

Selection::Selection(ClusterState& state, const Order& order, HoldKind kind)
    : state_(state), order_(order), kind_(kind) {
  const auto note = [&](const JobSpec& job) {
    for (const Affinity& rule : job.layout.affinity) {
      affinities_.push_back(&rule);
    }
  };
  note(*order.job);
  for (const auto& [holder, room] : state.ledger().holds().all()) {
    note(*room.job);
  }
}

/// Its room is another's already, or may never come, or a job that waits needs it where it is.
/// What an evicted task frees beyond the hold that it went for is open to other plans.
bool Selection::is_out_of_reach(const Booking& booking) const {
  if (state_.overlay.absent.contains(booking.id) || booking.overdue) {
    return true;
  }
  if (const auto* holders = state_.ledger().holds().awaiting(booking.id);
      holders != nullptr && !std::ranges::all_of(*holders, [&](const JobKey& holder) {
        return state_.overlay.lifted.contains(holder) ||
               (booking.releasing &&
                state_.ledger().holds().all().at(holder).hold.kind == HoldKind::evicting);
      })) {
    return true;
  }
  const auto wants_it = [&](const Affinity* rule) { return selects(*rule, *booking.job); };
  return !booking.releasing &&
         (booking.role != Role::settled || booking.job->key == order_.job->key ||
          std::ranges::any_of(affinities_, wants_it));
}

bool Selection::is_shunned(const Booking& booking) const {
  return order_.just_refused && std::ranges::count(order_.avoid, booking.placement.node) > 0;
}

bool Selection::may_find_in(const std::string& pool) const {
  return kind_ == HoldKind::waiting || owns() ||
         order_.rights->may_take_from(pool, order_.together);
}

std::optional<Victim> Selection::victim_for(const Booking& booking) {
  const JobSpec& job = *booking.job;
  const bool will_go = kind_ == HoldKind::waiting
                           ? job.kind == JobKind::batch || job.duration
                           : job.preemptible && order_.evicts && !is_shunned(booking) &&
                                 booking.sheltered <= state_.context.now.engine;
  if ((!will_go && !booking.releasing) || is_out_of_reach(booking)) {
    return std::nullopt;
  }
  if (kind_ == HoldKind::waiting && !booking.releasing && !job.duration &&
      state_.context.now.engine - booking.since > 2 * order_.waited) {
    return std::nullopt;  // It may run for long yet, and the room beside it would stand idle.
  }
  if (booking.releasing || kind_ == HoldKind::waiting) {
    return Victim{.job = &job, .gone = expected_end(booking, state_.context.now.engine)};
  }
  return evictee(booking);
}

bool Selection::owns() const {
  return state_.calendar().leased() && lease_role_of(*order_.job) == LeaseRole::owner;
}

std::optional<Ground> Selection::ground(const JobSpec& victim, std::int64_t tasks) const {
  if (owns() && lease_role_of(victim) == LeaseRole::borrower) {
    return Ground::owner;
  }
  return state_.context.policy->preemption.enabled ? order_.rights->ground(victim, tasks, draft)
                                                   : std::nullopt;
}

std::optional<Victim> Selection::evictee(const Booking& booking) {
  Victim victim{.job = booking.job.get(), .ground = ground(*booking.job, 1), .last = true};
  if (!victim.ground) {
    return std::nullopt;
  }
  EngineTime since = booking.since;
  if (booking.job->tasks > 1 ||
      state_.ledger().directory().named(booking.job->key.name).size() > 1) {
    const Crew& crew = crew_of(booking.job->key);
    const std::int64_t left = std::ssize(crew.members) - crew.picked;
    victim.last = left <= crew.members.back()->job->min_tasks;
    if (victim.last && left > 1) {
      for (const Booking* member : crew.members) {
        if (state_.overlay.absent.contains(member->id)) {
          continue;
        }
        if (!member->job->preemptible || is_out_of_reach(*member)) {
          return std::nullopt;
        }
        since = std::max(since, member->since);
      }
      victim.tasks = left;
      victim.ground = ground(*booking.job, left);
    }
  }
  const EngineTime now = state_.context.now.engine;
  victim.passes_on = !victim.last && order_.rights->could_pass_on(*booking.job);
  victim.runtime = now - since;
  victim.gone = victim.ground == Ground::owner
                    ? now
                    : std::max(now, since + state_.context.policy->preemption.min_runtime);
  const bool too_young = kind_ == HoldKind::evicting && victim.gone > now;
  return victim.ground && !too_young ? std::optional{victim} : std::nullopt;
}

Selection::Crew& Selection::crew_of(const JobKey& job) {
  const auto [entry, added] = crews_.try_emplace(job);
  if (added) {
    entry->second.members = members_of(state_.ledger(), job);
  }
  return entry->second;
}

bool Selection::pick(const Booking& booking) {
  const std::optional<Victim> victim = victim_for(booking);
  if (!victim) {
    return false;
  }
  victims_.push_back(*victim);
  std::vector<const Booking*>& bookings = bookings_.emplace_back(1, &booking);
  if (victim->tasks > 1) {
    std::ranges::copy_if(crew_of(booking.job->key).members, std::back_inserter(bookings),
                         [&](const Booking* member) {
                           return member != &booking && !state_.overlay.absent.contains(member->id);
                         });
  }
  count(size() - 1, 1);
  return true;
}

void Selection::shrink_to(std::size_t size) {
  while (victims_.size() > size) {
    count(victims_.size() - 1, -1);
    victims_.pop_back();
    bookings_.pop_back();
  }
}

void Selection::count(std::size_t index, std::int64_t sign) {
  for (const Booking* booking : bookings_[index]) {
    state_.suppose_absent(*booking, sign > 0);
    if (!booking->releasing) {  // The pools count that as gone already.
      order_.rights->take(*booking->job, sign, draft);
    }
  }
  if (const auto crew = crews_.find(victims_[index].job->key);
      crew != crews_.end() && victims_[index].ground) {
    crew->second.picked += victims_[index].tasks * sign;
  }
}

std::vector<const Booking*> Selection::picks_from(std::size_t first) const {
  std::vector<const Booking*> picks;
  for (std::size_t index = first; index < size(); ++index) {
    picks.push_back(bookings_[index].front());
  }
  return picks;
}

}  // namespace weir
