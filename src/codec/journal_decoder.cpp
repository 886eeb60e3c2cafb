// A journal entry and its events from their message. journal_encoder.cpp is its mirror.
#include "codec/journal_lending.hpp"
#include "codec/journal_parts.hpp"

namespace weir {
namespace {

using weir::load;

Sample load(const Stored::Sample& in) {
  Sample sample{.node = in.node(),
                .cpu_used = if_set<Milli>(in.has_cpu_milli(), in.cpu_milli()),
                .memory_used = if_set<Bytes>(in.has_memory_bytes(), in.memory_bytes()),
                .healthy = if_set<bool>(in.has_healthy(), in.healthy()),
                .pressure = {if_set<double>(in.has_cpu_pressure(), in.cpu_pressure()),
                             if_set<double>(in.has_memory_pressure(), in.memory_pressure()),
                             if_set<double>(in.has_io_pressure(), in.io_pressure())}};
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
    case Stored::Event::kRollback:
      return Rollback{load(in.rollback())};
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
    case Stored::Event::kTariff:
      return load(in.tariff());
    case Stored::Event::kLoad:
      return JobLoad{load(in.load().job()), in.load().value()};
    case Stored::Event::PAYLOAD_NOT_SET:
      break;
  }
  if (!Stored::Event::GetReflection()->GetUnknownFields(in).empty()) {
    Field{"an event"}.refuse("is of a kind that this version of Weir does not know");
  }
  return {};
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
                     .lead_in = in.lead_in(),
                     .owner = in.owner()};
  if (in.has_policy()) {
    entry.tick.policy = load_policy(in.policy());
  }
  entry.tick.events.reserve(static_cast<std::size_t>(in.events_size()));
  for (const Stored::Event& event : in.events()) {
    entry.tick.events.push_back({if_set<WallTime>(event.has_time_us(), Duration{event.time_us()}),
                                 load_payload(event), event.scope()});
  }
  entry.effects.reserve(static_cast<std::size_t>(in.effects_size()));
  Peers last_peers;
  for (const Stored::Effect& effect : in.effects()) {
    entry.effects.push_back(load_effect(effect, last_peers));
  }
  for (const Stored::Position& position : in.positions()) {
    entry.positions.push_back({position.topic(), position.partition(), position.next_offset()});
  }
  return entry;
}

}  // namespace weir
