// Nodes, links and jobs from their messages in the journal. journal_parts.cpp is the mirror.
#include "codec/journal_lists.hpp"
#include "codec/journal_parts.hpp"

namespace weir {
namespace {

using weir::load;

HostResources load(const Stored::HostResources& in) {
  HostResources host{.cpu = {in.cpu_milli()}, .memory = {in.memory_bytes()}};
  for (const Stored::HostResources::Named& named : in.named()) {
    host.named.emplace(named.name(), Milli{named.amount_milli()});
  }
  return host;
}

TaintEffect load(Stored::Taint::Effect effect) {
  return stored_taint_effects.read(effect, Field{"a taint's effect"});
}

LabelExpression load(const Stored::Demand::Match& in) {
  return {.key = in.key(),
          .test = stored_label_tests.read(in.test(), Field{"a test of a label"}),
          .values = {in.values().begin(), in.values().end()}};
}

std::vector<LabelExpression> load(
    const google::protobuf::RepeatedPtrField<Stored::Demand::Match>& in) {
  std::vector<LabelExpression> tests;
  for (const Stored::Demand::Match& test : in) {
    tests.push_back(load(test));
  }
  return tests;
}

std::vector<LabelExpression> load(const Stored::Demand::Term& in) {
  return load(in.match());
}

Toleration load(const Stored::Demand::Toleration& in) {
  return {.key = in.key(),
          .value = if_set<std::string>(in.has_value(), in.value()),
          .effect = if_set<TaintEffect>(in.has_effect(), load(in.effect()))};
}

Taint load(const Stored::Taint& in) {
  return {in.key(), in.value(), load(in.effect())};
}

Affinity load(const Stored::Layout::Affinity& in) {
  return {in.job(), load_labels(in.labels()), in.over(), load(in.match())};
}

Spread load(const Stored::Layout::Spread& in) {
  return {in.over(),        in.max_skew(),   if_set<Affinity>(in.has_among(), load(in.among())),
          in.min_domains(), in.any_labels(), in.any_taints()};
}

Wish load(const Stored::Layout::Wish& in) {
  return {in.weight(), load(in.match()), if_set<Affinity>(in.has_affinity(), load(in.affinity())),
          if_set<Affinity>(in.has_anti_affinity(), load(in.anti_affinity())),
          if_set<Spread>(in.has_spread(), load(in.spread()))};
}

Adoption load(const Stored::Job::Adoption& in) {
  return {in.node(), {in.cards().begin(), in.cards().end()}, in.foreign()};
}

template <typename Message>
auto load_each(const google::protobuf::RepeatedPtrField<Message>& in) {
  std::vector<decltype(load(in[0]))> items;
  items.reserve(static_cast<std::size_t>(in.size()));
  for (const Message& item : in) {
    items.push_back(load(item));
  }
  return items;
}

Demand load(const Stored::Demand& in) {
  Resources resources{.host = load(in.host()),
                      .gpu_memory = {in.gpu_memory_bytes()},
                      .queues = in.queues(),
                      .bandwidth = {in.bandwidth_bps()}};
  resources.of(CardKind::gpu) = {in.gpu_milli()};
  resources.of(CardKind::fpga) = {in.fpga_milli()};
  resources.of(CardKind::npu) = {in.npu_milli()};
  std::map<CardKind, std::string> card_tags;
  for (const Stored::Demand::CardTag& entry : in.card_tags()) {
    card_tags[stored_card_kinds.read(entry.kind(), Field{"a card's kind"})] = entry.tag();
  }
  return {.resources = std::move(resources),
          .models = {in.models().begin(), in.models().end()},
          .selector = load_labels(in.selector()),
          .max_delay = if_set<Duration>(in.has_max_delay_us(), in.max_delay_us()),
          .max_loss = if_set<double>(in.has_max_loss(), in.max_loss()),
          .burst_room = {in.burst_room_bps()},
          .match = load(in.match()),
          .tolerations = load_each(in.tolerations()),
          .same_numa = in.same_numa(),
          .any_of = load_each(in.any_of()),
          .card_tags = std::move(card_tags)};
}

Layout load(const Stored::Layout& in) {
  Layout layout{.affinity = load_each(in.affinity()),
                .anti_affinity = load_each(in.anti_affinity()),
                .spread = load_each(in.spread()),
                .max_per_node = in.max_per_node(),
                .prefer = load_each(in.prefer())};
  if (in.has_topology()) {
    layout.topology = {in.topology().label(), in.topology().required()};
  }
  return layout;
}

UpgradePlan load(const Stored::Job::UpgradePlan& in) {
  return {in.batch(), Duration{in.min_ready_us()}, in.max_failures(), in.auto_rollback()};
}

}  // namespace

JobKey load(const Stored::JobKey& in) {
  return {in.name(), in.run()};
}

DecisionId load(const Stored::DecisionId& in) {
  return {in.tick(), in.index()};
}

AttemptId load(const Stored::Attempt& in) {
  return {in.task(), in.attempt(), in.leg()};
}

std::shared_ptr<const NodeSpec> load(const Stored::Node& in) {
  NodeSpec node{in.name(), in.cluster(), load_labels(in.labels()), load(in.resources())};
  for (const Stored::Node::Link& link : in.links()) {
    node.links.push_back({link.name(), {link.bandwidth_bps()}});
  }
  for (const Stored::Node::Card& card : in.cards()) {
    node.cards.push_back({.name = card.name(),
                          .kind = stored_card_kinds.read(card.kind(), Field{"a card's kind"}),
                          .model = card.model(),
                          .uuid = card.uuid(),
                          .memory = {card.memory_bytes()},
                          .queues = card.queues(),
                          .path = {card.path().begin(), card.path().end()},
                          .numa = if_set<std::int32_t>(card.has_numa(), card.numa()),
                          .tags = {card.tags().begin(), card.tags().end()}});
  }
  node.taints = load_each(in.taints());
  node.describes = stored_descriptions.read(in.describes(), Field{"what a node's event describes"});
  return std::make_shared<const NodeSpec>(std::move(node));
}

SharedLinkSpec load(const Stored::SharedLink& in) {
  return {in.name(), in.cluster(), {in.bandwidth_bps()}};
}

std::shared_ptr<const JobSpec> load(const Stored::Job& in) {
  return std::make_shared<const JobSpec>(
      JobSpec{.key = load(in.key()),
              .kind = stored_job_kinds.read(in.kind(), Field{"a job's kind"}),
              .pool = in.pool(),
              .priority = in.priority(),
              .tasks = in.tasks(),
              .min_tasks = in.min_tasks(),
              .demand = load(in.demand()),
              .preemptible = in.preemptible(),
              .migratable = in.migratable(),
              .max_wait = if_set<Duration>(in.has_max_wait_us(), in.max_wait_us()),
              .duration = if_set<Duration>(in.has_duration_us(), in.duration_us()),
              .deadline = if_set<WallTime>(in.has_deadline_us(), Duration{in.deadline_us()}),
              .spec = in.spec(),
              .service_class = in.service_class(),
              .priority_given = in.priority_given(),
              .labels = load_labels(in.labels()),
              .layout = load(in.layout()),
              .retries = in.retries(),
              .after = load_each(in.after()),
              .upgrade = in.has_upgrade() ? load(in.upgrade()) : UpgradePlan{},
              .scale = if_set<Scaling>(
                  in.has_scale(),
                  Scaling{in.scale().per_task(), in.scale().min_tasks(), in.scale().max_tasks()}),
              .cluster = in.cluster(),
              .supervised = in.supervised(),
              .preempts = !in.never_preempts(),
              .adopt = if_set<Adoption>(in.has_adopt(), load(in.adopt()))});
}

}  // namespace weir
