#include "kubernetes/steward.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "core/lending/calendar.hpp"

namespace weir::kubernetes {
namespace {

/// A pod that outlasts its grace by so much has a finalizer or a dead node.
constexpr Duration overstay = std::chrono::minutes{1};

/// For the other causes a pod that runs stays, and is adopted.
bool calls_for_eviction(ReleaseCause cause, const Booking& booking) {
  using enum ReleaseCause;
  return cause == preempted || cause == reclaimed || cause == drained || cause == forbidden ||
         (cause == cancelled && booking.confirmed);
}

}  // namespace

Steward::Duty Steward::duty_of(const Tracked& job, std::int32_t task) const {
  const auto pod_of = [&](const std::string& uid) {
    const Seat* seat = scene_.books.seat_of(uid);
    return seat != nullptr && seat->job == job.spec().key ? scene_.live_pod(uid) : nullptr;
  };
  Duty duty{job, task, job.is_open(task)};
  duty.pod = pod_of(duty.uid());
  duty.leaving = pod_of(job.ticket.leaving);
  const auto& attempts = job.ledger.attempts();
  for (auto entry = attempts.lower_bound({task});
       entry != attempts.end() && entry->first.task == task; ++entry) {
    if (entry->second.given_up()) {
      duty.given_up.push_back(entry->first);
    } else {
      (entry->second.move ? duty.target : duty.live) = entry->first;
    }
  }
  return duty;
}

const Booking& Steward::booking_of(const Duty& duty, AttemptId leg) const {
  return *scene_.books.cluster().find_booking(duty.job.spec().key, leg);
}

void Steward::ack(const Duty& duty, AttemptId leg, std::string error) {
  scene_.outbox.send(Stage::answer, {.payload = Ack{duty.job.commands.at(leg), std::move(error)}});
}

/// The engine ignores the failure of a task that has no attempt.
void Steward::finish(const Duty& duty) {
  const Pod* pod = scene_.store.find_pod(duty.uid());
  if (duty.open) {
    scene_.outbox.send(Stage::answer,
                       {.payload = Finish{duty.job.spec().key, duty.task, std::nullopt,
                                          pod != nullptr && duty.live ? pod->failure : ""}});
  }
}

bool Steward::is_outdated(const Duty& duty) {
  const Ticket& ticket = duty.job.ticket;

  return duty.pod->deletion || scene_.translator.of(*duty.pod).shape != ticket.shape ||
         ticket.presence != duty.pod->presence;
}

/// A job that has not started is made anew for any change. One whose only pod is being deleted is
/// released, so that the engine knows its room to be coming free.
bool Steward::must_cancel(const std::vector<Duty>& duties) {
  const Duty& first = duties.front();
  const Tracked& job = first.job;
  if (job.ledger.outcome() || first.target) {
    return false;
  }
  const auto is_bound = [&](const Duty& duty) {
    return duty.pod != nullptr && scene_.is_bound(*duty.pod);
  };
  if (job.ticket.role == Ticket::Role::stand_in && (is_bound(first) || !scene_.is_lent())) {
    return true;
  }
  const bool started =
      job.ledger.count(TaskPhase::running) + job.ledger.count(TaskPhase::ended) > 0 ||
      std::ranges::any_of(duties, [&](const Duty& duty) {
        const Pod* pod = scene_.store.find_pod(duty.uid());
        return (pod != nullptr && scene_.is_bound(*pod)) || scene_.errands.in_doubt(duty.uid());
      });
  if (started) {
    const Pod* pod = scene_.store.find_pod(first.uid());
    return duties.size() == 1 &&
           (pod == nullptr || (!pod->ended && scene_.errands.is_leaving(*pod)));
  }
  return std::ranges::any_of(
             duties, [&](const Duty& duty) { return duty.pod == nullptr || is_outdated(duty); }) ||
         (!first.pod->gang.empty() && gangs_.must_disband(first.pod->gang));
}

void Steward::allow_preemption(const Duty& duty) {
  const Pod* pod = duty.pod;
  if (pod != nullptr && !pod->gang.empty() && !duty.job.spec().preempts && duty.open &&
      !duty.live && scene_.translator.of(*pod).job && scene_.translator.of(*pod).job->preempts &&
      gangs_.may_preempt(pod->gang, duty.job)) {
    scene_.outbox.send(Stage::submission,
                       duty.job.update([](JobSpec& spec) { spec.preempts = true; }));
  }
}

void Steward::tend(const JobKey& key) {
  usher_.await_replacement(key, std::nullopt);
  const Tracked* job = scene_.books.find(key);
  if (job == nullptr) {
    return;
  }
  std::vector<Duty> duties;
  duties.reserve(job->ticket.pods.size());
  for (std::int32_t task = 0; task < job->spec().tasks; ++task) {
    duties.push_back(duty_of(*job, task));
  }
  const bool cancels = must_cancel(duties);
  if (cancels) {
    scene_.outbox.send(Stage::answer, {.payload = Cancel{key}});
  } else {
    allow_preemption(duties.front());
  }
  for (Duty& duty : duties) {
    duty.open = duty.open && !cancels;
    look_after_leaving(duty);
    for (const AttemptId leg : duty.given_up) {
      tend_release(duty, leg);
    }
    if (duty.target) {
      tend_move(duty, *duty.target);
    } else if (duty.pod == nullptr) {
      if (scene_.live_pod(duty.uid()) != nullptr || scene_.errands.release_claims(duty.uid())) {
        finish(duty);
      }
    } else if (scene_.is_bound(*duty.pod)) {
      tend_bound(duty);
    } else if (!cancels) {
      tend_unbound(duty);
    }
  }
}

/// The room is free once the pod has gone from the node, and its devices are deallocated.
void Steward::tend_release(const Duty& duty, AttemptId leg) {
  const Attempt& attempt = duty.attempt(leg);
  if (attempt.move && attempt.step == Step::abort) {
    ack(duty, leg);
    return;
  }
  bool waits = false;
  for (const std::string* uid : {&duty.uid(), &duty.job.ticket.leaving}) {
    const Pod* pod = uid == &duty.uid() ? duty.pod : duty.leaving;
    if (attempt.move && uid == &duty.uid()) {
      continue;  // It is the replacement.
    }
    if (pod != nullptr && scene_.is_on(*pod, attempt.node)) {
      waits |= clear_away(duty, leg, *pod);
    } else if (pod != nullptr ? !scene_.is_bound(*pod) : scene_.live_pod(*uid) == nullptr) {
      waits |= scene_.errands.in_doubt(*uid) || !scene_.errands.release_claims(*uid);
    }
  }
  if (!waits) {
    ack(duty, leg);
  }
}

/// A budget may hold an eviction up until the job that it was for has found another place.
bool Steward::is_still_wanted(const Duty& duty, AttemptId leg) const {
  if (duty.attempt(leg).cause != ReleaseCause::preempted || scene_.errands.in_doubt(duty.uid())) {
    return true;
  }
  const Tracked* rival = duty.job.evicted_for ? scene_.books.find(*duty.job.evicted_for) : nullptr;
  return rival != nullptr && !rival->ledger.outcome() && rival->ledger.live() < rival->spec().tasks;
}

bool Steward::clear_away(const Duty& duty, AttemptId leg, const Pod& pod) {
  const Attempt& attempt = duty.attempt(leg);
  const DecisionId command = duty.job.commands.at(leg);
  const Ticket::Role role = duty.job.ticket.role;
  if (role != Ticket::Role::stand_in && scene_.errands.is_leaving(pod)) {
    if (pod.deletion && scene_.now.wall > *pod.deletion + overstay) {
      stuck_.insert(command);
    } else {
      stuck_.erase(command);
    }
    return true;
  }
  const bool blocked = !scene_.errands.refusal(pod.uid, command).empty();
  if (role != Ticket::Role::own || !calls_for_eviction(attempt.cause, booking_of(duty, leg)) ||
      (blocked && !is_still_wanted(duty, leg))) {
    usher_.receive(pod);
    return false;
  }
  if (blocked) {
    stuck_.insert(command);
  }
  // A lease has promised its owner the room within its grace.
  std::optional<Duration> longest_grace;
  if (scene_.is_lent() && duty.job.spec().kind == JobKind::batch &&
      attempt.cause != ReleaseCause::drained && attempt.cause != ReleaseCause::cancelled) {
    longest_grace = std::min(scene_.policy.preemption.grace,
                             shortest_grace(scene_.policy, scene_.settings.name) / 2);
  }
  scene_.errands.evict(pod, command, longest_grace,
                       fmt::format("{}: {}", to_text(attempt.cause), attempt.message));
  return true;
}

void Steward::tend_bound(const Duty& duty) {
  const Pod& pod = *duty.pod;
  const Ticket& ticket = duty.job.ticket;
  const bool is_released = std::ranges::any_of(duty.given_up, [&](AttemptId leg) {
    return !duty.attempt(leg).move && scene_.is_on(pod, duty.attempt(leg).node);
  });
  if (duty.live && !is_released && scene_.is_on(pod, duty.attempt(*duty.live).node) &&
      ticket.role != Ticket::Role::stand_in) {
    if (duty.job.commands.contains(*duty.live)) {
      ack(duty, *duty.live);
      return;
    }
    // A booking never changes, so a pod that is resized or relabelled gets a new one.
    if (!duty.open || !duty.given_up.empty() ||
        (ticket.presence == pod.presence &&
         scene_.translator.is_booked_as(pod, *scene_.registrar.find(scene_.errands.node_of(pod)),
                                        booking_of(duty, *duty.live)))) {
      return;
    }
  }
  if (!is_released) {
    usher_.receive(pod);
  }
  finish(duty);
}

void Steward::tend_unbound(const Duty& duty) {
  const Pod& pod = *duty.pod;
  const bool placing = duty.live && duty.job.commands.contains(*duty.live);
  if (!duty.open || (duty.live && !placing) || is_outdated(duty) ||
      (!pod.gang.empty() && gangs_.must_disband(pod.gang))) {
    if (!scene_.errands.in_doubt(pod.uid) && scene_.errands.release_claims(pod.uid)) {
      finish(duty);
      if (!duty.open) {
        usher_.receive(pod);
      }
    }
  } else if (duty.job.ticket.role == Ticket::Role::stand_in) {
    return;  // Its place holds the room until its own scheduler has bound it.
  } else if (placing && duty.given_up.empty()) {
    binder_.request(pod, booking_of(duty, *duty.live), duty.job.commands.at(*duty.live),
                    "Assigned");
  } else if (const auto& status = duty.job.ledger.status(); !placing) {
    if (!scene_.errands.in_doubt(pod.uid)) {
      scene_.errands.release_claims(pod.uid);
    }
    if (status && status->reason != Reason::none && status->reason != Reason::starting) {
      scene_.errands.tell(pod, fmt::format("{}: {}", to_text(status->reason), status->message));
    }
  }
}

void Steward::ask_for_time() {
  std::set<DecisionId> open;
  for (const JobKey& key : scene_.books.commanded()) {
    for (const auto& [leg, command] : scene_.books.find(key)->commands) {
      open.insert(command);
      if ((!lasting_ || lasting_->contains(command)) && !stuck_.contains(command)) {
        scene_.outbox.send(Stage::answer, {.payload = Ack{.decision = command, .pending = true}});
      }
    }
  }
  std::erase_if(stuck_, [&](DecisionId command) { return !open.contains(command); });
  std::erase_if(vacant_since_, [&](const auto& entry) { return !open.contains(entry.first); });
  lasting_ = std::move(open);
}

}  // namespace weir::kubernetes
