// A journal entry and its events to their message. journal_decoder.cpp is the mirror.
#include <google/protobuf/arena.h>

#include <array>
#include <limits>

#include "codec/journal_lending.hpp"
#include "codec/journal_parts.hpp"
#include "core/model/overloaded.hpp"

namespace weir {
namespace {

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
  std::visit(Overloaded{[](const Sample&) {},  // See `stored_sample`.
                        [&](const auto& payload) { store(payload, out); }},
             event.payload);
}

/// Messages that are written one after the other read as one. So an entry is written in pieces,
/// each of which stays in the processor's cache.
class Pieces {
 public:
  /// Adds the fields that `fill` sets.
  template <typename Fill>
  void add(Fill fill) {
    google::protobuf::Arena arena{block_.data(), block_.size()};
    Stored& piece = *google::protobuf::Arena::CreateMessage<Stored>(&arena);
    fill(piece);
    // The journal's schema has no maps, so its bytes are the same in every process.
    fits_ = piece.AppendToString(&bytes_) && fits_;
  }

  void add_sample(const Event& event) { bytes_ += stored_sample(event, scratch_); }

  std::optional<std::string> take() {
    const bool fits = fits_ && bytes_.size() <= std::numeric_limits<int>::max();
    return fits ? std::optional{std::move(bytes_)} : std::nullopt;
  }

 private:
  alignas(std::max_align_t) std::array<char, 8192> block_;
  std::string scratch_;
  std::string bytes_;
  bool fits_ = true;
};

}  // namespace

std::optional<std::string> store_entry(const JournalEntry& entry) {
  const Tick& tick = entry.tick;
  Pieces pieces;
  pieces.add([&](Stored& out) {
    out.set_tick(tick.number);
    out.set_epoch(tick.epoch);
    out.set_wall_us(microseconds(tick.now.wall));
    out.set_engine_us(microseconds(tick.now.engine));
    out.set_metrics_us(microseconds(tick.now.metrics));
    if (tick.policy) {
      store_policy(*tick.policy, *out.mutable_policy());
    }
  });
  for (const Event& event : tick.events) {
    if (std::holds_alternative<Sample>(event.payload)) {
      pieces.add_sample(event);
    } else {
      pieces.add([&](Stored& out) { store_event(event, *out.add_events()); });
    }
  }
  Peers last_peers;
  for (const Effect& effect : entry.effects) {
    pieces.add([&](Stored& out) { store_effect(effect, last_peers, *out.add_effects()); });
  }
  pieces.add([&](Stored& out) {
    for (const InputPosition& position : entry.positions) {
      Stored::Position& added = *out.add_positions();
      added.set_topic(position.topic);
      added.set_partition(position.partition);
      added.set_next_offset(position.next_offset);
    }
    out.set_engine_version(entry.engine_version);
    out.set_after_snapshot(tick.after_snapshot);
    out.set_shard(entry.shard);
    out.set_lead_in(entry.lead_in);
    out.set_owner(entry.owner);
  });
  return pieces.take();
}

}  // namespace weir
