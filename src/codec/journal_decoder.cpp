// Journal message to model. journal_encoder.cpp is its mirror.
#include "codec/journal_message.hpp"

namespace weir {
namespace {

template <typename Model, typename Wire>
std::optional<Model> if_set(bool present, Wire value) {
  return present ? std::optional{Model{value}} : std::nullopt;
}

EngineTime engine_time(std::int64_t count) {
  return EngineTime{Duration{count}};
}

JobKey load(const Stored::JobKey& in) {
  return {in.name(), in.run()};
}

DecisionId load(const Stored::DecisionId& in) {
  return {in.tick(), in.index()};
}

AttemptId load(const Stored::Attempt& in) {
  return {in.task(), in.attempt(), in.leg()};
}

Labels load(const google::protobuf::RepeatedPtrField<Stored::Label>& in) {
  Labels labels;
  for (const Stored::Label& label : in) {
    labels.emplace(label.key(), label.value());
  }
  return labels;
}

HostResources load(const Stored::HostResources& in) {
  HostResources host{.cpu = {in.cpu_milli()}, .memory = {in.memory_bytes()}};
  for (const Stored::HostResources::Named& named : in.named()) {
    host.named.emplace(named.name(), Milli{named.amount_milli()});
  }
  return host;
}

std::shared_ptr<const NodeSpec> load(const Stored::Node& in) {
  NodeSpec node{in.name(), in.cluster(), load(in.labels()), load(in.resources())};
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
                          .path = {card.path().begin(), card.path().end()}});
  }
  return std::make_shared<const NodeSpec>(std::move(node));
}

SharedLinkSpec load(const Stored::SharedLink& in) {
  return {in.name(), in.cluster(), {in.bandwidth_bps()}};
}

Demand load(const Stored::Demand& in) {
  Resources resources{.host = load(in.host()),
                      .gpu_memory = {in.gpu_memory_bytes()},
                      .queues = in.queues(),
                      .bandwidth = {in.bandwidth_bps()}};
  resources.of(CardKind::gpu) = {in.gpu_milli()};
  resources.of(CardKind::fpga) = {in.fpga_milli()};
  resources.of(CardKind::npu) = {in.npu_milli()};
  return {.resources = std::move(resources),
          .models = {in.models().begin(), in.models().end()},
          .selector = load(in.selector()),
          .max_delay = if_set<Duration>(in.has_max_delay_us(), in.max_delay_us()),
          .max_loss = if_set<double>(in.has_max_loss(), in.max_loss()),
          .burst_room = {in.burst_room_bps()}};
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
              .priority_given = in.priority_given()});
}

Sample load(const Stored::Sample& in) {
  Sample sample{.node = in.node(),
                .cpu_used = if_set<Milli>(in.has_cpu_milli(), in.cpu_milli()),
                .memory_used = if_set<Bytes>(in.has_memory_bytes(), in.memory_bytes()),
                .healthy = if_set<bool>(in.has_healthy(), in.healthy())};
  for (const Stored::Sample::Link& link : in.links()) {
    sample.links.push_back({.name = link.name(),
                            .used = if_set<BitsPerSecond>(link.has_used_bps(), link.used_bps()),
                            .loss = if_set<double>(link.has_loss(), link.loss()),
                            .delay = if_set<Duration>(link.has_delay_us(), link.delay_us()),
                            .healthy = if_set<bool>(link.has_healthy(), link.healthy()),
                            .queue = if_set<Bytes>(link.has_queue_bytes(), link.queue_bytes())});
  }
  for (const Stored::Sample::Card& card : in.cards()) {
    sample.cards.push_back({card.name(), if_set<double>(card.has_utilization(), card.utilization()),
                            if_set<bool>(card.has_healthy(), card.healthy())});
  }
  for (const Stored::Sample::Task& task : in.tasks()) {
    sample.tasks.push_back({load(task.job()), task.task(),
                            if_set<BitsPerSecond>(task.has_used_bps(), task.used_bps())});
  }
  return sample;
}

Finish load(const Stored::Finish& in) {
  return {.job = load(in.job()),
          .task = if_set<std::int32_t>(in.has_task(), in.task()),
          .attempt = if_set<std::int32_t>(in.has_attempt(), in.attempt()),
          .error = in.error()};
}

Report load(const Stored::Report& in) {
  Report report{.node = in.node()};
  if (!in.heartbeat()) {
    std::vector<ReportedTask>& tasks = report.tasks.emplace();
    for (const Stored::Report::Task& task : in.tasks()) {
      tasks.push_back({load(task.job()), task.task(), task.attempt(), task.ended(), task.error()});
    }
  }
  return report;
}

decltype(Event::payload) load_payload(const Stored::Event& in) {
  switch (in.payload_case()) {
    case Stored::Event::kNode:
      return SetNode{load(in.node())};
    case Stored::Event::kNodeRemoved:
      return RemoveNode{in.node_removed()};
    case Stored::Event::kLink:
      return SetLink{load(in.link())};
    case Stored::Event::kLinkRemoved:
      return RemoveLink{in.link_removed()};
    case Stored::Event::kSample:
      return load(in.sample());
    case Stored::Event::kSubmit:
      return Submit{load(in.submit())};
    case Stored::Event::kAck:
      return Ack{load(in.ack().decision()), in.ack().error(), in.ack().pending()};
    case Stored::Event::kFinish:
      return load(in.finish());
    case Stored::Event::kCancel:
      return Cancel{load(in.cancel())};
    case Stored::Event::kPing:
      return Ping{in.ping()};
    case Stored::Event::kDrain:
      return Drain{.node = in.drain().node(), .card = in.drain().card(), .undo = false};
    case Stored::Event::kUndrain:
      return Drain{.node = in.undrain().node(), .card = in.undrain().card(), .undo = true};
    case Stored::Event::kMigrationPaused:
      return PauseMigration{in.migration_paused()};
    case Stored::Event::kReport:
      return load(in.report());
    case Stored::Event::PAYLOAD_NOT_SET:
      break;
  }
  if (!Stored::Event::GetReflection()->GetUnknownFields(in).empty()) {
    Field{"an event"}.refuse("is of a kind that this version of Weir does not know");
  }
  return {};
}

HealthSet load(const Stored::HealthSet& in) {
  return {in.node(), stored_parts.read(in.part(), Field{"a part"}), in.name(), in.healthy()};
}

template <typename Message>
Placement load_placement(const Message& in) {
  Placement placement{.node = in.node()};
  for (const Stored::Placed::Card& card : in.cards()) {
    placement.cards.push_back(
        {card.name(), card.uuid(), {card.share_milli()}, {card.memory_bytes()}, card.queues()});
  }
  for (const Stored::Placed::Path& stored : in.paths()) {
    Path& path = placement.paths.emplace_back();
    for (const Stored::Placed::Link& link : stored.links()) {
      path.push_back({link.name(), link.shared()});
    }
  }
  return placement;
}

Placed load(const Stored::Placed& in) {
  return {.attempt = load(in.attempt()),
          .placement = load_placement(in),
          .deadline = engine_time(in.deadline_us()),
          .message = in.message()};
}

Migrated load(const Stored::Migrated& in) {
  Move move{.id = load(in.migration()),
            .source = load(in.source()),
            .from = load_placement(in.from()),
            .to = load_placement(in.to()),
            .copy_rate = {in.copy_bps()},
            .aborted = in.aborted(),
            .futile = in.futile()};
  return {.move = std::make_shared<const Move>(std::move(move)),
          .step = migration_steps.read(in.step(), Field{"a migration's step"}),
          .deadline = engine_time(in.deadline_us()),
          .next_move = engine_time(in.next_move_us()),
          .message = in.message()};
}

Withdrawn load(const Stored::Withdrawn& in) {
  return {.attempt = load(in.attempt()),
          .node = in.node(),
          .cause = release_causes.read(in.cause(), Field{"a release's cause"}),
          .message = in.message(),
          .deadline = engine_time(in.deadline_us())};
}

BackedOff load(const Stored::BackedOff& in) {
  return {in.task(), engine_time(in.until_us()), in.node(), in.message()};
}

TasksEnded load(const Stored::TasksEnded& in) {
  return {if_set<std::int32_t>(in.has_task(), in.task()), in.error()};
}

JobState load(v1::JobState::Value state) {
  return job_states.read(state, Field{"a job's state"});
}

StatusSet load(const Stored::StatusSet& in) {
  return {{load(in.state()), reasons.read(in.reason(), Field{"a job's reason"}), in.message()}};
}

LivenessSet load(const Stored::LivenessSet& in) {
  return {in.node(), stored_liveness.read(in.liveness(), Field{"a node's liveness"}), in.message()};
}

StrayReleased load(const Stored::StrayReleased& in) {
  return {load(in.attempt()), in.node(), in.message()};
}

Change load_change(const Stored::Effect& in) {
  switch (in.change_case()) {
    case Stored::Effect::kNodeSet:
      return NodeSet{load(in.node_set())};
    case Stored::Effect::kNodeRemoved:
      return NodeRemoved{in.node_removed()};
    case Stored::Effect::kLinkSet:
      return LinkSet{load(in.link_set())};
    case Stored::Effect::kLinkRemoved:
      return LinkRemoved{in.link_removed()};
    case Stored::Effect::kHealthSet:
      return load(in.health_set());
    case Stored::Effect::kSamplesObserved:
      return SamplesObserved{};
    case Stored::Effect::kJobSet:
      return JobSet{load(in.job_set())};
    case Stored::Effect::kPlaced:
      return load(in.placed());
    case Stored::Effect::kConfirmed:
      return Confirmed{load(in.confirmed())};
    case Stored::Effect::kExtended:
      return Extended{load(in.extended().attempt()), engine_time(in.extended().deadline_us())};
    case Stored::Effect::kWithdrawn:
      return load(in.withdrawn());
    case Stored::Effect::kFreed:
      return Freed{load(in.freed())};
    case Stored::Effect::kBackedOff:
      return load(in.backed_off());
    case Stored::Effect::kRequeued:
      return Requeued{in.requeued()};
    case Stored::Effect::kTasksEnded:
      return load(in.tasks_ended());
    case Stored::Effect::kJobClosed:
      return JobClosed{load(in.job_closed())};
    case Stored::Effect::kStatusSet:
      return load(in.status_set());
    case Stored::Effect::kJobRetired:
      return JobRetired{load(in.job_retired())};
    case Stored::Effect::kRunsForgotten:
      return RunsForgotten{in.runs_forgotten()};
    case Stored::Effect::kPinged:
      return Pinged{in.pinged()};
    case Stored::Effect::kMigrated:
      return load(in.migrated());
    case Stored::Effect::kStuck:
      return Stuck{load(in.stuck().attempt()), in.stuck().message()};
    case Stored::Effect::kMarkedBursty:
      return MarkedBursty{load(in.marked_bursty().attempt()), {in.marked_bursty().room_bps()}};
    case Stored::Effect::kCordoned:
      return CordonSet{in.cordoned().node(), in.cordoned().card(), /*cordoned=*/true};
    case Stored::Effect::kUncordoned:
      return CordonSet{in.uncordoned().node(), in.uncordoned().card(), /*cordoned=*/false};
    case Stored::Effect::kMigrationPaused:
      return MigrationPaused{in.migration_paused()};
    case Stored::Effect::kMigratableSet:
      return MigratableSet{load(in.migratable_set().attempt()), in.migratable_set().migratable()};
    case Stored::Effect::kLivenessSet:
      return load(in.liveness_set());
    case Stored::Effect::kHoldSet:
      return HoldSet{in.hold_set().holding(), in.hold_set().message()};
    case Stored::Effect::kStrayReleased:
      return load(in.stray_released());
    case Stored::Effect::CHANGE_NOT_SET:
      break;
  }
  Field{"an effect"}.refuse("is of a kind that this version of Weir does not know");
}

}  // namespace

JournalEntry load_entry(const Stored& in) {
  JournalEntry entry{.tick = {.number = in.tick(),
                              .epoch = in.epoch(),
                              .now = {WallTime{Duration{in.wall_us()}}, engine_time(in.engine_us()),
                                      engine_time(in.metrics_us())},
                              .after_snapshot = in.after_snapshot()},
                     .engine_version = in.engine_version(),
                     .shard = in.shard(),
                     .lead_in = in.lead_in()};
  if (in.has_policy()) {
    entry.tick.policy = load_policy(in.policy());
  }
  entry.tick.events.reserve(static_cast<std::size_t>(in.events_size()));
  for (const Stored::Event& event : in.events()) {
    entry.tick.events.push_back(
        {if_set<WallTime>(event.has_time_us(), Duration{event.time_us()}), load_payload(event)});
  }
  entry.effects.reserve(static_cast<std::size_t>(in.effects_size()));
  for (const Stored::Effect& effect : in.effects()) {
    entry.effects.push_back({load(effect.job()), effect.cluster(), load_change(effect),
                             if_set<DecisionId>(effect.has_decision(), load(effect.decision()))});
  }
  for (const Stored::Position& position : in.positions()) {
    entry.positions.push_back({position.topic(), position.partition(), position.next_offset()});
  }
  return entry;
}

}  // namespace weir
