// Effects to their message in the journal. journal_effect_decoder.cpp is the mirror.
#include "codec/journal_lending.hpp"
#include "codec/journal_parts.hpp"

namespace weir {
namespace {

template <typename Message>
void store_placement(const Placement& placement, Message& out) {
  out.set_node(placement.node);
  for (const CardGrant& grant : placement.cards) {
    Stored::Placed::Card& card = *out.add_cards();
    card.set_name(grant.name);
    card.set_uuid(grant.uuid);
    card.set_share_milli(grant.share.count);
    card.set_memory_bytes(grant.memory.count);
    card.set_queues(grant.queues);
  }
  for (const Path& path : placement.paths) {
    Stored::Placed::Path& added = *out.add_paths();
    for (const LinkName& name : path) {
      Stored::Placed::Link& link = *added.add_links();
      link.set_name(name.name);
      link.set_shared(name.shared);
    }
  }
}

void store(const NodeSet& set, Stored::Effect& effect) {
  store(*set.node, *effect.mutable_node_set());
}

void store(const NodeRemoved& removed, Stored::Effect& effect) {
  effect.set_node_removed(removed.name);
}

void store(const LinkSet& set, Stored::Effect& effect) {
  store(set.link, *effect.mutable_link_set());
}

void store(const LinkRemoved& removed, Stored::Effect& effect) {
  effect.set_link_removed(removed.name);
}

void store(const HealthSet& health, Stored::Effect& effect) {
  Stored::HealthSet& out = *effect.mutable_health_set();
  out.set_node(health.node);
  out.set_part(stored_parts.write(health.part));
  out.set_name(health.name);
  out.set_healthy(health.healthy);
}

void store(SamplesObserved /*mark*/, Stored::Effect& effect) {
  effect.set_samples_observed(true);
}

void store(const JobSet& set, Stored::Effect& effect) {
  store(*set.job, *effect.mutable_job_set());
}

void store(const Placed& placed, Stored::Effect& effect) {
  Stored::Placed& out = *effect.mutable_placed();
  store(placed.attempt, *out.mutable_attempt());
  store_placement(placed.placement, out);
  out.set_deadline_us(microseconds(placed.deadline));
  out.set_message(placed.message);
  out.set_deferred(placed.deferred);
}

void store(const Confirmed& confirmed, Stored::Effect& effect) {
  store(confirmed.attempt, *effect.mutable_confirmed());
}

void store(const Extended& extended, Stored::Effect& effect) {
  Stored::Extended& out = *effect.mutable_extended();
  store(extended.attempt, *out.mutable_attempt());
  out.set_deadline_us(microseconds(extended.deadline));
}

void store(const Withdrawn& withdrawn, Stored::Effect& effect) {
  Stored::Withdrawn& out = *effect.mutable_withdrawn();
  store(withdrawn.attempt, *out.mutable_attempt());
  out.set_node(withdrawn.node);
  out.set_cause(release_causes.write(withdrawn.cause));
  out.set_message(withdrawn.message);
  out.set_deadline_us(microseconds(withdrawn.deadline));
  out.set_grace_us(withdrawn.grace.count());
}

void store(const Freed& freed, Stored::Effect& effect) {
  store(freed.attempt, *effect.mutable_freed());
}

void store(const BackedOff& pause, Stored::Effect& effect) {
  Stored::BackedOff& out = *effect.mutable_backed_off();
  out.set_task(pause.task);
  out.set_until_us(microseconds(pause.until));
  out.set_node(pause.node);
  out.set_message(pause.message);
}

void store(const Requeued& requeued, Stored::Effect& effect) {
  effect.set_requeued(requeued.task);
}

void store(const TasksEnded& ended, Stored::Effect& effect) {
  Stored::TasksEnded& out = *effect.mutable_tasks_ended();
  if (ended.task) {
    out.set_task(*ended.task);
  }
  out.set_error(ended.error);
}

void store(const JobClosed& closed, Stored::Effect& effect) {
  effect.set_job_closed(job_states.write(closed.outcome));
}

void store(const StatusSet& set, Stored::Effect& effect) {
  Stored::StatusSet& out = *effect.mutable_status_set();
  out.set_state(job_states.write(set.status.state));
  out.set_reason(reasons.write(set.status.reason));
  out.set_message(set.status.message);
}

void store(const JobRetired& retired, Stored::Effect& effect) {
  effect.set_job_retired(job_states.write(retired.outcome));
}

void store(const RunsForgotten& forgotten, Stored::Effect& effect) {
  effect.set_runs_forgotten(forgotten.count);
}

void store(const Pinged& pinged, Stored::Effect& effect) {
  effect.set_pinged(pinged.text);
}

void store(const Migrated& migrated, Stored::Effect& effect) {
  const Move& move = *migrated.move;
  Stored::Migrated& out = *effect.mutable_migrated();
  store(move.id, *out.mutable_migration());
  store(move.source, *out.mutable_source());
  store_placement(move.from, *out.mutable_from());
  store_placement(move.to, *out.mutable_to());
  out.set_copy_bps(move.copy_rate.count);
  out.set_aborted(move.aborted);
  out.set_futile(move.futile);
  out.set_step(migration_steps.write(migrated.step));
  out.set_deadline_us(microseconds(migrated.deadline));
  out.set_next_move_us(microseconds(migrated.next_move));
  out.set_message(migrated.message);
}

void store(const Stuck& stuck, Stored::Effect& effect) {
  Stored::Stuck& out = *effect.mutable_stuck();
  store(stuck.attempt, *out.mutable_attempt());
  out.set_message(stuck.message);
}

void store(const MigratableSet& set, Stored::Effect& effect) {
  store(set.attempt, *effect.mutable_migratable_set()->mutable_attempt());
  effect.mutable_migratable_set()->set_migratable(set.migratable);
}

void store(const MarkedBursty& marked, Stored::Effect& effect) {
  Stored::MarkedBursty& out = *effect.mutable_marked_bursty();
  store(marked.attempt, *out.mutable_attempt());
  out.set_room_bps(marked.room.count);
}

void store(const CordonSet& set, Stored::Effect& effect) {
  store_node_or_card(set, set.cordoned ? *effect.mutable_cordoned() : *effect.mutable_uncordoned());
}

void store(MigrationPaused pause, Stored::Effect& effect) {
  effect.set_migration_paused(pause.paused);
}

void store(const LivenessSet& set, Stored::Effect& effect) {
  Stored::LivenessSet& out = *effect.mutable_liveness_set();
  out.set_node(set.node);
  out.set_liveness(stored_liveness.write(set.liveness));
  out.set_message(set.message);
}

void store(const HoldSet& set, Stored::Effect& effect) {
  Stored::HoldSet& out = *effect.mutable_hold_set();
  out.set_holding(set.holding);
  out.set_message(set.message);
}

void store(const StrayReleased& stray, Stored::Effect& effect) {
  Stored::StrayReleased& out = *effect.mutable_stray_released();
  store(stray.attempt, *out.mutable_attempt());
  out.set_node(stray.node);
  out.set_message(stray.message);
}

void store(const RoomHeld& held, Stored::Effect& effect) {
  const Hold& hold = held.hold;
  Stored::Hold& out = *effect.mutable_room_held();
  out.set_kind(stored_hold_kinds.write(hold.kind));
  for (const Placement& place : hold.places) {
    store_placement(place, *out.add_places());
  }
  for (const Occupant& occupant : hold.awaited) {
    Stored::Hold::Occupant& added = *out.add_awaited();
    store(occupant.job, *added.mutable_job());
    store(occupant.attempt, *added.mutable_attempt());
  }
  out.set_start_us(microseconds(hold.start));
  out.set_review_us(microseconds(hold.review));
  out.set_message(hold.message);
}

void store(const TaskFailed& failed, Stored::Effect& effect) {
  Stored::TaskFailed& out = *effect.mutable_task_failed();
  out.set_task(failed.task);
  out.set_failures(failed.failures);
}

void store(const HomeSet& set, Stored::Effect& effect) {
  Stored::HomeSet& out = *effect.mutable_home_set();
  out.set_task(set.task);
  out.set_node(set.node);
}

void store(const UpgradeSet& set, Stored::Effect& effect) {
  const Upgrade& upgrade = set.upgrade;
  Stored::Upgrade& out = *effect.mutable_upgrade_set();
  out.set_phase(stored_upgrade_phases.write(upgrade.phase));
  out.set_rollback(upgrade.rollback);
  out.mutable_batch()->Assign(upgrade.batch.begin(), upgrade.batch.end());
  out.set_failures(upgrade.failures);
  out.set_error(upgrade.error);
}

void store(const ParentSucceeded& succeeded, Stored::Effect& effect) {
  store(succeeded.parent, *effect.mutable_parent_succeeded());
}

void store(const PoolsNoticed& noticed, Stored::Effect& effect) {
  Stored::PoolsNoticed& out = *effect.mutable_pools_noticed();
  out.set_kind(notice_kinds.write(noticed.kind));
  out.set_subject(noticed.subject);
  out.set_message(noticed.message);
}

void store(const HostAmounts& host, Stored::Repriced::Host& out) {
  out.set_cpu(host.cpu.count);
  out.set_memory(host.memory.count);
  out.set_bandwidth(host.bandwidth.count);
}

void store(const Repriced& repriced, Stored::Effect& effect) {
  Stored::Repriced& out = *effect.mutable_repriced();
  for (const PricedShape& entry : repriced.prices->shapes) {
    Stored::Repriced::Shape& added = *out.add_shapes();
    added.set_kind(stored_card_kinds.write(entry.shape.kind));
    added.set_cards(entry.shape.cards.count);
    store(entry.shape.host, *added.mutable_host());
    added.mutable_models()->Assign(entry.shape.models.begin(), entry.shape.models.end());
    added.set_arrivals(entry.arrivals);
    added.set_price(entry.price);
  }
  store(repriced.prices->per_card, *out.mutable_per_card());
  out.set_seen(repriced.prices->seen);
  out.set_turnover(repriced.prices->turnover);
  out.set_policy(repriced.prices->policy);
}

/// Equal lists count as shared, so that the bytes do not depend on which objects the engine made.
void store_peers(const Peers& peers, Peers& last, Stored::Placed& out) {
  if (last && (last == peers || *last == *peers)) {
    out.set_same_peers(true);
  } else {
    Stored::Placed::Peers& list = *out.mutable_peers();
    for (const Peer& peer : *peers) {
      Stored::Placed::Peer& added = *list.add_members();
      added.set_task(peer.task);
      added.set_node(peer.node);
    }
  }
  last = peers;
}

}  // namespace

void store_effect(const Effect& effect, Peers& last_peers, Stored::Effect& out) {
  if (effect.job != JobKey{}) {
    store(effect.job, *out.mutable_job());
  }
  out.set_cluster(effect.cluster);
  if (effect.decision) {
    store(*effect.decision, *out.mutable_decision());
  }
  std::visit([&](const auto& change) { store(change, out); }, effect.change);
  if (const auto* placed = std::get_if<Placed>(&effect.change);
      placed != nullptr && placed->peers) {
    store_peers(placed->peers, last_peers, *out.mutable_placed());
  }
}

}  // namespace weir
