// Model to journal message. journal_decoder.cpp is its mirror.
#include "codec/journal_message.hpp"

namespace weir {
namespace {

template <typename Clock>
std::int64_t microseconds(std::chrono::time_point<Clock, Duration> time) {
  return time.time_since_epoch().count();
}

void store(const JobKey& key, Stored::JobKey& out) {
  out.set_name(key.name);
  out.set_run(key.run);
}

void store(DecisionId id, Stored::DecisionId& out) {
  out.set_tick(id.tick);
  out.set_index(id.index);
}

void store(AttemptId id, Stored::Attempt& out) {
  out.set_task(id.task);
  out.set_attempt(id.attempt);
  out.set_leg(id.leg);
}

void store(const Labels& labels, google::protobuf::RepeatedPtrField<Stored::Label>& out) {
  for (const auto& [key, value] : labels) {
    Stored::Label& label = *out.Add();
    label.set_key(key);
    label.set_value(value);
  }
}

void store(const HostResources& host, Stored::HostResources& out) {
  out.set_cpu_milli(host.cpu.count);
  out.set_memory_bytes(host.memory.count);
  for (const auto& [name, amount] : host.named) {
    Stored::HostResources::Named& named = *out.add_named();
    named.set_name(name);
    named.set_amount_milli(amount.count);
  }
}

void store(const CardSpec& card, Stored::Node::Card& out) {
  out.set_name(card.name);
  out.set_kind(stored_card_kinds.write(card.kind));
  out.set_model(card.model);
  out.set_uuid(card.uuid);
  out.set_memory_bytes(card.memory.count);
  out.set_queues(card.queues);
  out.mutable_path()->Assign(card.path.begin(), card.path.end());
}

void store(const NodeSpec& node, Stored::Node& out) {
  out.set_name(node.name);
  out.set_cluster(node.cluster);
  store(node.labels, *out.mutable_labels());
  store(node.resources, *out.mutable_resources());
  for (const LinkSpec& link : node.links) {
    Stored::Node::Link& added = *out.add_links();
    added.set_name(link.name);
    added.set_bandwidth_bps(link.rate.count);
  }
  for (const CardSpec& card : node.cards) {
    store(card, *out.add_cards());
  }
}

void store(const SharedLinkSpec& link, Stored::SharedLink& out) {
  out.set_name(link.name);
  out.set_cluster(link.cluster);
  out.set_bandwidth_bps(link.rate.count);
}

void store(const Demand& demand, Stored::Demand& out) {
  const Resources& resources = demand.resources;
  store(resources.host, *out.mutable_host());
  out.set_gpu_milli(resources.of(CardKind::gpu).count);
  out.set_fpga_milli(resources.of(CardKind::fpga).count);
  out.set_npu_milli(resources.of(CardKind::npu).count);
  out.set_gpu_memory_bytes(resources.gpu_memory.count);
  out.set_queues(resources.queues);
  out.set_bandwidth_bps(resources.bandwidth.count);
  out.mutable_models()->Assign(demand.models.begin(), demand.models.end());
  store(demand.selector, *out.mutable_selector());
  if (demand.max_delay) {
    out.set_max_delay_us(demand.max_delay->count());
  }
  if (demand.max_loss) {
    out.set_max_loss(*demand.max_loss);
  }
  out.set_burst_room_bps(demand.burst_room.count);
}

void store(const JobSpec& job, Stored::Job& out) {
  store(job.key, *out.mutable_key());
  out.set_kind(stored_job_kinds.write(job.kind));
  out.set_pool(job.pool);
  out.set_priority(job.priority);
  out.set_tasks(job.tasks);
  out.set_min_tasks(job.min_tasks);
  store(job.demand, *out.mutable_demand());
  out.set_preemptible(job.preemptible);
  out.set_migratable(job.migratable);
  if (job.max_wait) {
    out.set_max_wait_us(job.max_wait->count());
  }
  if (job.duration) {
    out.set_duration_us(job.duration->count());
  }
  if (job.deadline) {
    out.set_deadline_us(microseconds(*job.deadline));
  }
  out.set_spec(job.spec);
  out.set_service_class(job.service_class);
  out.set_priority_given(job.priority_given);
}

void store(const LinkSample& link, Stored::Sample::Link& out) {
  out.set_name(link.name);
  if (link.used) {
    out.set_used_bps(link.used->count);
  }
  if (link.loss) {
    out.set_loss(*link.loss);
  }
  if (link.delay) {
    out.set_delay_us(link.delay->count());
  }
  if (link.healthy) {
    out.set_healthy(*link.healthy);
  }
  if (link.queue) {
    out.set_queue_bytes(link.queue->count);
  }
}

void store(const CardSample& card, Stored::Sample::Card& out) {
  out.set_name(card.name);
  if (card.utilization) {
    out.set_utilization(*card.utilization);
  }
  if (card.healthy) {
    out.set_healthy(*card.healthy);
  }
}

void store(const TaskSample& task, Stored::Sample::Task& out) {
  store(task.job, *out.mutable_job());
  out.set_task(task.task);
  if (task.used) {
    out.set_used_bps(task.used->count);
  }
}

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

template <typename Named>
void store_node_or_card(const Named& named, Stored::NodeOrCard& out) {
  out.set_node(named.node);
  out.set_card(named.card);
}

// Events.

void store(std::monostate /*nothing*/, Stored::Event& /*event*/) {}

void store(const SetNode& set, Stored::Event& event) {
  store(*set.node, *event.mutable_node());
}

void store(const RemoveNode& removal, Stored::Event& event) {
  event.set_node_removed(removal.name);
}

void store(const SetLink& set, Stored::Event& event) {
  store(set.link, *event.mutable_link());
}

void store(const RemoveLink& removal, Stored::Event& event) {
  event.set_link_removed(removal.name);
}

void store(const Sample& sample, Stored::Event& event) {
  Stored::Sample& out = *event.mutable_sample();
  out.set_node(sample.node);
  for (const LinkSample& link : sample.links) {
    store(link, *out.add_links());
  }
  for (const CardSample& card : sample.cards) {
    store(card, *out.add_cards());
  }
  for (const TaskSample& task : sample.tasks) {
    store(task, *out.add_tasks());
  }
  if (sample.cpu_used) {
    out.set_cpu_milli(sample.cpu_used->count);
  }
  if (sample.memory_used) {
    out.set_memory_bytes(sample.memory_used->count);
  }
  if (sample.healthy) {
    out.set_healthy(*sample.healthy);
  }
}

void store(const Submit& submit, Stored::Event& event) {
  store(*submit.job, *event.mutable_submit());
}

void store(const Ack& ack, Stored::Event& event) {
  Stored::Ack& out = *event.mutable_ack();
  store(ack.decision, *out.mutable_decision());
  out.set_error(ack.error);
  out.set_pending(ack.pending);
}

void store(const Finish& finish, Stored::Event& event) {
  Stored::Finish& out = *event.mutable_finish();
  store(finish.job, *out.mutable_job());
  if (finish.task) {
    out.set_task(*finish.task);
  }
  if (finish.attempt) {
    out.set_attempt(*finish.attempt);
  }
  out.set_error(finish.error);
}

void store(const Cancel& cancel, Stored::Event& event) {
  store(cancel.job, *event.mutable_cancel());
}

void store(const Ping& ping, Stored::Event& event) {
  event.set_ping(ping.text);
}

void store(const Drain& drain, Stored::Event& event) {
  store_node_or_card(drain, drain.undo ? *event.mutable_undrain() : *event.mutable_drain());
}

void store(PauseMigration pause, Stored::Event& event) {
  event.set_migration_paused(pause.paused);
}

// Effects.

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

// The entry.

void store_event(const Event& event, Stored::Event& out) {
  if (event.time) {
    out.set_time_us(microseconds(*event.time));
  }
  std::visit([&](const auto& payload) { store(payload, out); }, event.payload);
}

void store_effect(const Effect& effect, Stored::Effect& out) {
  if (effect.job != JobKey{}) {
    store(effect.job, *out.mutable_job());
  }
  out.set_cluster(effect.cluster);
  if (effect.decision) {
    store(*effect.decision, *out.mutable_decision());
  }
  std::visit([&](const auto& change) { store(change, out); }, effect.change);
}

}  // namespace

void store_entry(const JournalEntry& entry, Stored& out) {
  const Tick& tick = entry.tick;
  out.set_tick(tick.number);
  out.set_epoch(tick.epoch);
  out.set_wall_us(microseconds(tick.now.wall));
  out.set_engine_us(microseconds(tick.now.engine));
  out.set_metrics_us(microseconds(tick.now.metrics));
  if (tick.policy) {
    store_policy(*tick.policy, *out.mutable_policy());
  }
  for (const Event& event : tick.events) {
    store_event(event, *out.add_events());
  }
  for (const Effect& effect : entry.effects) {
    store_effect(effect, *out.add_effects());
  }
  for (const InputPosition& position : entry.positions) {
    Stored::Position& added = *out.add_positions();
    added.set_topic(position.topic);
    added.set_partition(position.partition);
    added.set_next_offset(position.next_offset);
  }
  out.set_engine_version(entry.engine_version);
  out.set_after_snapshot(entry.tick.after_snapshot);
}

}  // namespace weir
