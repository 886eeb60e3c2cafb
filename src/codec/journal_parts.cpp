#include "codec/journal_parts.hpp"
#include "codec/journal_lists.hpp"

namespace weir {
namespace {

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
  out.mutable_tags()->Assign(card.tags.begin(), card.tags.end());
  if (card.numa) {
    out.set_numa(*card.numa);
  }
}

void store(const Taint& taint, Stored::Taint& out) {
  out.set_key(taint.key);
  out.set_value(taint.value);
  out.set_effect(stored_taint_effects.write(taint.effect));
}

void store(const LabelExpression& expression, Stored::Demand::Match& out) {
  out.set_key(expression.key);
  out.set_test(stored_label_tests.write(expression.test));
  out.mutable_values()->Assign(expression.values.begin(), expression.values.end());
}

void store(const std::vector<LabelExpression>& tests,
           google::protobuf::RepeatedPtrField<Stored::Demand::Match>& out) {
  for (const LabelExpression& test : tests) {
    store(test, *out.Add());
  }
}

void store(const Toleration& toleration, Stored::Demand::Toleration& out) {
  out.set_key(toleration.key);
  if (toleration.value) {
    out.set_value(*toleration.value);
  }
  if (toleration.effect) {
    out.set_effect(stored_taint_effects.write(*toleration.effect));
  }
}

void store(const Affinity& affinity, Stored::Layout::Affinity& out) {
  out.set_job(affinity.job);
  store_labels(affinity.labels, *out.mutable_labels());
  out.set_over(affinity.over);
  store(affinity.match, *out.mutable_match());
}

void store(const Spread& spread, Stored::Layout::Spread& out) {
  out.set_over(spread.over);
  out.set_max_skew(spread.max_skew);
  if (spread.among) {
    store(*spread.among, *out.mutable_among());
  }
  out.set_min_domains(spread.min_domains);
  out.set_any_labels(spread.any_labels);
  out.set_any_taints(spread.any_taints);
}

void store(const Wish& wish, Stored::Layout::Wish& out) {
  out.set_weight(wish.weight);
  store(wish.match, *out.mutable_match());
  if (wish.affinity) {
    store(*wish.affinity, *out.mutable_affinity());
  }
  if (wish.anti_affinity) {
    store(*wish.anti_affinity, *out.mutable_anti_affinity());
  }
  if (wish.spread) {
    store(*wish.spread, *out.mutable_spread());
  }
}

template <typename Item, typename Message>
void store_each(const std::vector<Item>& items, google::protobuf::RepeatedPtrField<Message>& out) {
  for (const Item& item : items) {
    store(item, *out.Add());
  }
}

void store(const Layout& layout, Stored::Layout& out) {
  store_each(layout.affinity, *out.mutable_affinity());
  store_each(layout.anti_affinity, *out.mutable_anti_affinity());
  store_each(layout.spread, *out.mutable_spread());
  store_each(layout.prefer, *out.mutable_prefer());
  out.set_max_per_node(layout.max_per_node);
  if (layout.topology) {
    out.mutable_topology()->set_label(layout.topology->label);
    out.mutable_topology()->set_required(layout.topology->required);
  }
}

void store(const UpgradePlan& plan, Stored::Job::UpgradePlan& out) {
  out.set_batch(plan.batch);
  out.set_min_ready_us(plan.min_ready.count());
  out.set_max_failures(plan.max_failures);
  out.set_auto_rollback(plan.auto_rollback);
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
  store_labels(demand.selector, *out.mutable_selector());
  if (demand.max_delay) {
    out.set_max_delay_us(demand.max_delay->count());
  }
  if (demand.max_loss) {
    out.set_max_loss(*demand.max_loss);
  }
  out.set_burst_room_bps(demand.burst_room.count);
  store(demand.match, *out.mutable_match());
  store_each(demand.tolerations, *out.mutable_tolerations());
  out.set_same_numa(demand.same_numa);
  for (const auto& tests : demand.any_of) {
    store(tests, *out.add_any_of()->mutable_match());
  }
  for (const auto& [kind, tag] : demand.card_tags) {
    Stored::Demand::CardTag& added = *out.add_card_tags();
    added.set_kind(stored_card_kinds.write(kind));
    added.set_tag(tag);
  }
}

}  // namespace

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

void store(const NodeSpec& node, Stored::Node& out) {
  out.set_name(node.name);
  out.set_cluster(node.cluster);
  store_labels(node.labels, *out.mutable_labels());
  store(node.resources, *out.mutable_resources());
  for (const LinkSpec& link : node.links) {
    Stored::Node::Link& added = *out.add_links();
    added.set_name(link.name);
    added.set_bandwidth_bps(link.rate.count);
  }
  for (const CardSpec& card : node.cards) {
    store(card, *out.add_cards());
  }
  store_each(node.taints, *out.mutable_taints());
  out.set_describes(stored_descriptions.write(node.describes));
}

void store(const SharedLinkSpec& link, Stored::SharedLink& out) {
  out.set_name(link.name);
  out.set_cluster(link.cluster);
  out.set_bandwidth_bps(link.rate.count);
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
  store_labels(job.labels, *out.mutable_labels());
  if (job.layout != Layout{}) {
    store(job.layout, *out.mutable_layout());
  }
  out.set_retries(job.retries);
  if (job.scale) {
    out.mutable_scale()->set_per_task(job.scale->per_task);
    out.mutable_scale()->set_min_tasks(job.scale->least);
    out.mutable_scale()->set_max_tasks(job.scale->most);
  }
  out.set_cluster(job.cluster);
  out.set_supervised(job.supervised);
  out.set_never_preempts(!job.preempts);
  if (job.adopt) {
    out.mutable_adopt()->set_node(job.adopt->node);
    out.mutable_adopt()->mutable_cards()->Assign(job.adopt->cards.begin(), job.adopt->cards.end());
    out.mutable_adopt()->set_foreign(job.adopt->foreign);
  }
  store_each(job.after, *out.mutable_after());
  if (job.upgrade != UpgradePlan{}) {
    store(job.upgrade, *out.mutable_upgrade());
  }
}

}  // namespace weir
