#include "kubernetes/books.hpp"

#include <algorithm>

#include "core/fleet/image.hpp"
#include "core/model/lookup.hpp"
#include "kubernetes/object.hpp"

namespace weir::kubernetes {

Books::Books(std::string cluster, const ImageView& state) : name_(std::move(cluster)) {
  if (const auto* parts = lookup(state.clusters, name_)) {
    cluster_ = *parts->ledger;
  }
  for (const auto& [id, ledger] : state.jobs) {
    if (std::optional<Ticket> ticket = ticket_of(*ledger->spec(), name_)) {
      enter(jobs_[ledger->spec()->key] = {*ledger}, *std::move(ticket));
    }
  }
  for (const DecisionId id : state.ledger->unanswered()) {
    const Command& command = *state.ledger->find_command(id);
    const JobKey& key = state.ledger->job(command.job)->key;
    if (Tracked* job = lookup(jobs_, key)) {
      job->commands[command.attempt] = id;
      commanded_.insert(key);
    } else if (const Booking* booking = cluster_.find_booking(key, command.attempt)) {
      answer_stranger(booking->placement.node, id, booking->releasing);
    }
  }
  for (const auto& [holder, room] : cluster_.holds().all()) {
    note_hold(holder, room.hold);
  }
}

const Tracked* Books::find(const JobKey& job) const {
  return lookup(jobs_, job);
}

const Seat* Books::seat_of(const std::string& uid) const {
  return lookup(seats_, uid);
}

void Books::enter(Tracked& job, Ticket ticket) {
  const JobKey& key = job.spec().key;
  // An update does not take back a pod that another job has taken over.
  const std::set<std::string> known(job.ticket.pods.begin(), job.ticket.pods.end());
  const auto is_new = [&](const std::string& uid) {
    return !known.contains(uid) && uid != job.ticket.leaving;
  };
  for (std::int32_t task = 0; const std::string& uid : ticket.pods) {
    if (is_new(uid)) {
      seats_[uid] = {key, task};
    }
    ++task;
  }
  if (!ticket.leaving.empty() && is_new(ticket.leaving)) {
    seats_[ticket.leaving] = {key, 0};
  }
  // The pod that an earlier migration replaced.
  if (const Seat* seat = seat_of(job.ticket.leaving);
      seat != nullptr && seat->job == key && job.ticket.leaving != ticket.leaving) {
    unseated_.insert(seats_.extract(job.ticket.leaving).key());
  }
  job.ticket = std::move(ticket);
  changed_jobs_.insert(key);
}

void Books::apply(const Effect& effect) {
  if (effect.cluster == name_) {
    cluster_.apply(effect, {});
  }
  if (const auto* held = std::get_if<RoomHeld>(&effect.change)) {
    note_hold(effect.job, held->hold);
  }
  if (const auto* set = std::get_if<JobSet>(&effect.change)) {
    if (std::optional<Ticket> ticket = ticket_of(*set->job, name_)) {
      Tracked& job = jobs_[effect.job];
      job.ledger.apply(effect, {});
      enter(job, *std::move(ticket));
      return;
    }
    retire(effect.job);
  } else if (std::holds_alternative<JobRetired>(effect.change)) {
    retire(effect.job);
  } else if (Tracked* job = lookup(jobs_, effect.job)) {
    job->ledger.apply(effect, {});
    job->ledger.take_changed_rows();
    note_command(effect, *job);
    changed_jobs_.insert(effect.job);
  } else if (const auto* placed = std::get_if<Placed>(&effect.change);
             placed != nullptr && effect.decision) {
    answer_stranger(placed->placement.node, *effect.decision, false);
  } else if (const auto* withdrawn = std::get_if<Withdrawn>(&effect.change)) {
    answer_stranger(withdrawn->node, effect.decision.value(), true);
  } else if (const auto* migrated = std::get_if<Migrated>(&effect.change)) {
    answer_stranger(migrated->move->node_for(migrated->step), effect.decision.value(),
                    migrated->step >= Step::release);
  }
}

void Books::note_command(const Effect& effect, Tracked& job) {
  if (const auto* placed = std::get_if<Placed>(&effect.change);
      placed != nullptr && effect.decision) {
    job.commands[placed->attempt] = *effect.decision;
  } else if (const auto* withdrawn = std::get_if<Withdrawn>(&effect.change)) {
    job.commands[withdrawn->attempt] = effect.decision.value();
  } else if (const auto* migrated = std::get_if<Migrated>(&effect.change)) {
    job.commands[migrated->move->leg_for(migrated->step)] = effect.decision.value();
    if (migrated->step == Step::release) {
      job.commands.erase(migrated->move->target());
    }
  } else if (const auto* confirmed = std::get_if<Confirmed>(&effect.change)) {
    job.commands.erase(confirmed->attempt);
  } else if (const auto* freed = std::get_if<Freed>(&effect.change)) {
    job.commands.erase(freed->attempt);
  }
  if (job.commands.empty()) {
    commanded_.erase(effect.job);
  } else {
    commanded_.insert(effect.job);
  }
}

void Books::note_hold(const JobKey& holder, const Hold& hold) {
  for (const Occupant& victim : hold.awaited) {
    if (Tracked* job = lookup(jobs_, victim.job);
        job != nullptr && hold.kind == HoldKind::evicting) {
      job->evicted_for = holder;
    }
  }
}

void Books::answer_stranger(const std::string& node, DecisionId id, bool release) {
  if (const NodeAccount* account = cluster_.find_node(node);
      account != nullptr && account->spec->labels.contains(node_label)) {
    answers_.push_back({id, release ? "" : "a node of Kubernetes runs only pods"});
  }
}

void Books::retire(const JobKey& key) {
  auto entry = jobs_.extract(key);
  if (!entry) {
    return;
  }
  Ticket& ticket = entry.mapped().ticket;
  ticket.pods.push_back(ticket.leaving);
  for (const std::string& uid : ticket.pods) {
    if (const Seat* seat = seat_of(uid); seat != nullptr && seat->job == key) {
      seats_.erase(uid);
      unseated_.insert(uid);
    }
  }
  commanded_.erase(key);
}

}  // namespace weir::kubernetes
