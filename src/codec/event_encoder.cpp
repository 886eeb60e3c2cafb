// Writes an event as a producer would, for Weir's own simulated fleets and agents.
#include "codec/constraint_codec.hpp"
#include "codec/event_codec.hpp"
#include "codec/quantity.hpp"
#include "codec/record.hpp"
#include "codec/resource_list.hpp"
#include "codec/spelling.hpp"
#include "codec/tariff_message.hpp"
#include "codec/time.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

void write_map(const std::map<std::string, std::string>& entries,
               google::protobuf::Map<std::string, std::string>& out) {
  out.insert(entries.begin(), entries.end());
}

template <typename JobEvent>
void write_key(const JobKey& key, JobEvent& out) {
  out.set_job(key.name);
  out.set_run(key.run);
}

template <typename Part>
void write_health(std::optional<bool> healthy, Part& out) {
  if (healthy) {
    out.set_healthy(*healthy);
  }
}

std::string optional_duration_text(std::optional<Duration> duration) {
  return duration ? duration_text(*duration) : "";
}

void write(const CardSpec& card, v1::Node::Card& out) {
  out.set_name(card.name);
  out.set_kind(std::string{to_text(card.kind)});
  out.set_model(card.model);
  out.set_uuid(card.uuid);
  out.set_memory(card.memory ? quantity_text(card.memory) : "");
  out.set_queues(static_cast<std::int32_t>(card.queues));
  out.mutable_path()->Assign(card.path.begin(), card.path.end());
  out.mutable_tags()->Assign(card.tags.begin(), card.tags.end());
  if (card.numa) {
    out.set_numa(*card.numa);
  }
}

void write(const LinkSample& link, v1::Sample::Link& out) {
  out.set_name(link.name);
  if (link.used) {
    out.set_used_bps(link.used->real());
  }
  if (link.loss) {
    out.set_loss(*link.loss);
  }
  if (link.delay) {
    out.set_delay_ms(std::chrono::duration<double, std::milli>{*link.delay}.count());
  }
  if (link.queue) {
    out.set_queue_bytes(link.queue->real());
  }
  write_health(link.healthy, out);
}

void write(const CardSample& card, v1::Sample::Card& out) {
  out.set_name(card.name);
  if (card.utilization) {
    out.set_utilization(*card.utilization);
  }
  write_health(card.healthy, out);
}

void write(const TaskSample& task, v1::Sample::Task& out) {
  write_key(task.job, out);
  out.set_task(task.task);
  if (task.used) {
    out.set_used_bps(task.used->real());
  }
}

void write(const Demand& demand, v1::Submit& out) {
  write_map(list_resources(demand.resources), *out.mutable_resources());
  out.mutable_models()->Assign(demand.models.begin(), demand.models.end());
  write_map(demand.selector, *out.mutable_selector());
  out.set_max_delay(optional_duration_text(demand.max_delay));
  if (demand.max_loss) {
    out.set_max_loss(*demand.max_loss);
  }
  out.set_same_numa(demand.same_numa);
}

void write(const UpgradePlan& plan, v1::Submit::Upgrade& out) {
  out.set_batch(plan.batch);
  out.set_min_ready(duration_text(plan.min_ready));
  out.set_max_failures(plan.max_failures);
  out.set_auto_rollback(plan.auto_rollback);
}

void write(std::monostate /*nothing*/, v1::Event& /*event*/) {}

void write(const SetNode& set, v1::Event& event) {
  const NodeSpec& node = *set.node;
  v1::Node& out = *event.mutable_node();
  out.set_name(node.name);
  out.set_cluster(node.cluster);
  if (node.describes != Describes::all) {
    out.set_describes(std::string{describes_names.at(static_cast<std::size_t>(node.describes))});
  }
  write_map(node.labels, *out.mutable_labels());
  write_map(list_resources({.host = node.resources}), *out.mutable_resources());
  for (const LinkSpec& link : node.links) {
    v1::Node::Link& added = *out.add_links();
    added.set_name(link.name);
    added.set_bandwidth(quantity_text(link.rate));
  }
  for (const CardSpec& card : node.cards) {
    write(card, *out.add_cards());
  }
  write_taints(node.taints, out);
}

void write(const RemoveNode& removal, v1::Event& event) {
  event.mutable_node_removed()->set_name(removal.name);
}

void write(const SetLink& set, v1::Event& event) {
  v1::SharedLink& out = *event.mutable_link();
  out.set_name(set.link.name);
  out.set_cluster(set.link.cluster);
  out.set_bandwidth(quantity_text(set.link.rate));
}

void write(const RemoveLink& removal, v1::Event& event) {
  event.mutable_link_removed()->set_name(removal.name);
}

void write(const Sample& sample, v1::Event& event) {
  v1::Sample& out = *event.mutable_sample();
  out.set_node(sample.node);
  for (const LinkSample& link : sample.links) {
    write(link, *out.add_links());
  }
  for (const CardSample& card : sample.cards) {
    write(card, *out.add_cards());
  }
  for (const TaskSample& task : sample.tasks) {
    write(task, *out.add_tasks());
  }
  if (sample.cpu_used) {
    out.mutable_usage()->set_cpu(sample.cpu_used->real() / 1000);
  }
  if (sample.memory_used) {
    out.mutable_usage()->set_memory(sample.memory_used->real());
  }
  if (sample.pressure.cpu) {
    out.mutable_pressure()->set_cpu(*sample.pressure.cpu);
  }
  if (sample.pressure.memory) {
    out.mutable_pressure()->set_memory(*sample.pressure.memory);
  }
  if (sample.pressure.io) {
    out.mutable_pressure()->set_io(*sample.pressure.io);
  }
  write_health(sample.healthy, out);
}

void write(const Submit& submit, v1::Event& event) {
  const JobSpec& job = *submit.job;
  v1::Submit& out = *event.mutable_submit();
  write_key(job.key, out);
  if (job.kind != JobKind::batch) {
    out.set_kind(std::string{job_kind_names.at(static_cast<std::size_t>(job.kind))});
  }
  out.set_pool(job.pool);
  if (job.priority != 0 || job.priority_given) {
    out.set_priority(job.priority);
  }
  out.set_service_class(job.service_class);
  if (job.tasks != 1) {
    out.set_tasks(job.tasks);
  }
  if (job.min_tasks != 1) {
    out.set_min_tasks(job.min_tasks);
  }
  write(job.demand, out);
  out.set_max_wait(optional_duration_text(job.max_wait));
  if (job.preemptible != (job.kind == JobKind::batch) || job.is_foreign()) {
    out.set_preemptible(job.preemptible);
  }
  out.set_migratable(job.migratable);
  out.set_duration(optional_duration_text(job.duration));
  if (job.deadline) {
    write_time(*job.deadline, *out.mutable_deadline());
  }
  out.set_spec(job.spec);
  write_map(job.labels, *out.mutable_labels());
  write_constraints(job, out);
  out.set_retries(job.retries);
  out.set_cluster(job.cluster);
  out.set_supervised(job.supervised);
  if (!job.preempts) {
    out.set_preempts(false);
  }
  if (job.adopt) {
    out.mutable_adopt()->set_node(job.adopt->node);
    out.mutable_adopt()->mutable_cards()->Assign(job.adopt->cards.begin(), job.adopt->cards.end());
    out.mutable_adopt()->set_foreign(job.adopt->foreign);
  }
  if (job.scale) {
    out.mutable_scale()->set_per_task(job.scale->per_task);
    out.mutable_scale()->set_min_tasks(job.scale->least);
    out.mutable_scale()->set_max_tasks(job.scale->most);
  }
  for (const JobKey& parent : job.after) {
    write_key(parent, *out.add_after());
  }
  if (job.upgrade != UpgradePlan{}) {
    write(job.upgrade, *out.mutable_upgrade());
  }
}

void write(const Ack& ack, v1::Event& event) {
  v1::Ack& out = *event.mutable_ack();
  out.set_decision(to_text(ack.decision));
  out.set_error(ack.error);
  out.set_pending(ack.pending);
}

void write(const Finish& finish, v1::Event& event) {
  v1::Finish& out = *event.mutable_finish();
  write_key(finish.job, out);
  if (finish.task) {
    out.set_task(*finish.task);
  }
  if (finish.attempt) {
    out.set_attempt(*finish.attempt);
  }
  out.set_error(finish.error);
}

void write(const Cancel& cancel, v1::Event& event) {
  write_key(cancel.job, *event.mutable_cancel());
}

void write(const Rollback& rollback, v1::Event& event) {
  write_key(rollback.job, *event.mutable_rollback());
}

void write(const SetTariff& set, v1::Event& event) {
  write_tariff(set.cluster, set.tariff, *event.mutable_tariff());
}

void write(const JobLoad& given, v1::Event& event) {
  write_key(given.job, *event.mutable_load());
  event.mutable_load()->set_value(given.value);
}

void write(const Ping& ping, v1::Event& event) {
  event.set_ping(ping.text);
}

void write(const Drain& drain, v1::Event& event) {
  v1::Drain& out = drain.undo ? *event.mutable_undrain() : *event.mutable_drain();
  out.set_node(drain.node);
  out.set_card(drain.card);
}

void write(PauseMigration pause, v1::Event& event) {
  if (pause.paused) {
    event.mutable_pause_migration();
  } else {
    event.mutable_resume_migration();
  }
}

void write(const Report& report, v1::Event& event) {
  v1::Report& out = *event.mutable_report();
  out.set_node(report.node);
  if (!report.tasks) {
    out.set_heartbeat(true);
    return;
  }
  for (const ReportedTask& task : *report.tasks) {
    v1::Report::Task& added = *out.add_tasks();
    write_key(task.job, added);
    added.set_task(task.task);
    added.set_attempt(task.attempt);
    added.set_ended(task.ended);
    added.set_error(task.error);
  }
}

}  // namespace

std::string encode_event(const Event& event, Format format) {
  v1::Event out;
  if (event.time) {
    write_time(*event.time, *out.mutable_time());
  }
  std::visit([&](const auto& payload) { write(payload, out); }, event.payload);
  return write_record(out, format);
}

std::string payload_name(const Event& event) {
  v1::Event out;
  std::visit([&](const auto& payload) { write(payload, out); }, event.payload);
  const auto* field = v1::Event::descriptor()->FindFieldByNumber(out.payload_case());
  return field != nullptr ? field->name() : "";
}

}  // namespace weir
