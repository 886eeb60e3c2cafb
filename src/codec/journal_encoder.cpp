// A journal entry and its events to their message. journal_decoder.cpp is the mirror.
#include "codec/journal_parts.hpp"

namespace weir {
namespace {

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

void store(const Rollback& rollback, Stored::Event& event) {
  store(rollback.job, *event.mutable_rollback());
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

void store(const Report& report, Stored::Event& event) {
  Stored::Report& out = *event.mutable_report();
  out.set_node(report.node);
  if (!report.tasks) {
    out.set_heartbeat(true);
    return;
  }
  for (const ReportedTask& task : *report.tasks) {
    Stored::Report::Task& added = *out.add_tasks();
    store(task.job, *added.mutable_job());
    added.set_task(task.task);
    added.set_attempt(task.attempt);
    added.set_ended(task.ended);
    added.set_error(task.error);
  }
}

void store_event(const Event& event, Stored::Event& out) {
  if (event.time) {
    out.set_time_us(microseconds(*event.time));
  }
  out.set_scope(event.scope);
  std::visit([&](const auto& payload) { store(payload, out); }, event.payload);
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
  Peers last_peers;
  for (const Effect& effect : entry.effects) {
    store_effect(effect, last_peers, *out.add_effects());
  }
  for (const InputPosition& position : entry.positions) {
    Stored::Position& added = *out.add_positions();
    added.set_topic(position.topic);
    added.set_partition(position.partition);
    added.set_next_offset(position.next_offset);
  }
  out.set_engine_version(entry.engine_version);
  out.set_after_snapshot(entry.tick.after_snapshot);
  out.set_shard(entry.shard);
  out.set_lead_in(entry.lead_in);
}

}  // namespace weir
