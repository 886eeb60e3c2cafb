#include "tests/dst/referee.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "core/fleet/image.hpp"
#include "runtime/intake.hpp"
#include "runtime/recovery.hpp"

namespace weir::dst {
namespace {

/// The runtime may move an event's time, and nothing else.
std::string timeless(Event event) {
  event.time.reset();
  return encode_event(event, Format::protobuf);
}

}  // namespace

void Referee::require(bool holds, const std::string& rule) const {
  if (!holds) {
    throw Breach(fmt::format("after tick {}: {}", last_.number, rule));
  }
}

std::string Referee::state() {
  return encode_image(engine_.view());
}

Outcome Referee::check_tick(const JournalItem& item) {
  const JournalEntry entry = decode_journal_entry(item);
  const Tick& tick = entry.tick;
  check_order(tick);
  Outcome outcome = engine_.step(std::make_shared<const Tick>(tick));
  require(
      encode_journal_entry({tick, outcome.effects}) == encode_journal_entry({tick, entry.effects}),
      "the effects are not those of an engine that never failed");
  check_input(entry, check_published(tick, outcome));
  auditor_.check(tick, outcome);
  const Inspection inspection = engine_.inspect();
  require(inspection.faults.empty(), fmt::to_string(fmt::join(inspection.faults, "; ")));
  last_ = {tick.number, tick.epoch, tick.now};
  policy_ = tick.policy.value_or(policy_);
  positions_ = entry.positions;
  return outcome;
}

void Referee::check_order(const Tick& tick) {
  require(tick.number == last_.number + 1, fmt::format("tick {} is out of turn", tick.number));
  const bool taken_over = std::exchange(producer_, broker_.producer()) != broker_.producer();
  require(taken_over ? tick.epoch == last_.epoch + 1 && tick.policy : tick.epoch == last_.epoch,
          "an epoch is out of turn, or opens with no policy");
  require(tick.now.wall >= last_.now.wall && tick.now.engine >= last_.now.engine &&
              tick.now.metrics >= last_.now.metrics,
          "a clock runs backwards");
  require(
      std::max(tick.now.engine, tick.now.metrics) <= EngineTime{broker_.uptime() + tolerated_lag},
      "time-outs ran on during an outage");
}

std::vector<std::string> Referee::check_published(const Tick& tick, const Outcome& outcome) {
  std::vector<std::string> rejected;
  std::vector<std::string> published;
  std::set<DecisionId> ids;
  for (; published_ < broker_.decisions().size(); ++published_) {
    const std::string& bytes = broker_.decisions()[published_];
    const auto [header, decision] = decode_decision(bytes, format_);
    require(header.tick == tick.number && header.epoch == tick.epoch &&
                (decision.id.tick < tick.number || ids.insert(decision.id).second),
            "a decision is doubled, or of a tick that was never committed");
    if (const auto* reject = std::get_if<Reject>(&decision.payload)) {
      rejected.push_back(reject->origin);
    } else {
      published.push_back(bytes);
    }
  }
  std::vector<std::string> expected;
  for (const Decision& decision : outcome.decisions) {
    expected.push_back(
        encode_decision({"weir", tick.epoch, tick.number, tick.now.wall}, decision, format_));
  }
  require(published == expected, "a decision is lost or altered");
  return rejected;
}

void Referee::check_input(const JournalEntry& entry, std::vector<std::string> rejected) {
  std::vector<std::string> due;
  for (std::size_t index = 0; index < taken_.size(); ++index) {
    const Partition& partition = broker_.partitions().at(index);
    const auto end = static_cast<std::size_t>(entry.positions.at(index).next_offset);
    require(end >= taken_[index], "an event is taken twice: a position runs backwards");
    for (; taken_[index] < end; ++taken_[index]) {
      const Record& record = partition.records.at(taken_[index]);
      if (const auto reject = std::ranges::find(rejected, to_text(record.origin));
          reject != rejected.end()) {
        rejected.erase(reject);
        continue;
      }
      const auto decoded = decode_event(record.bytes, format_);
      require(std::holds_alternative<Event>(decoded), "an event is lost: a bad one has no reject");
      due.push_back(timeless(std::get<Event>(decoded)));
    }
  }
  std::vector<std::string> taken;
  std::ranges::transform(entry.tick.events, std::back_inserter(taken), timeless);
  std::ranges::sort(due);
  std::ranges::sort(taken);
  require(std::ranges::includes(taken, due), "an event is lost");
  require(taken == due && rejected.empty(), "an event is taken twice");
}

void Referee::check_snapshot(const JournalItem& item) {
  const Snapshot snapshot = decode_snapshot(item);
  require(snapshot.tick == last_.number, "a snapshot is out of turn");
  require(encode_image(*snapshot.image) == state() && snapshot.positions == positions_,
          "a snapshot differs from the journal before it");
}

void Referee::check_heir(Engine& engine, const Tick& tick) {
  if (tick.epoch != last_.epoch && tick.number == last_.number + 1 && tick.number > 1) {
    require(encode_image(engine.view()) == state(), "a new owner starts from a wrong state");
  }
}

void Referee::check_restores() {
  const std::int64_t end = broker_.journal().extent().end;
  test::ShelfReader reader{broker_.journal()};
  try {
    Replica replica{reader, 1};
    replica.catch_up(end, {});
    require(encode_image(replica.engine().view()) == state(), "a restore gives a wrong state");

    History history{reader};
    const auto earliest = history.open([](const Checkpoint&) { return false; });
    while (!history.reached(end)) {
      history.next();
    }
    require(!earliest || earliest->position < replica.history().snapshots().base() ||
                broker_.holds_damage(),
            "the journal has no second point to restore from");
  } catch (const JournalError& error) {
    require(false, std::string{"the journal does not restore: "} + error.what());
  }
}

bool Referee::all_input_is_taken() const {
  return std::ranges::equal(taken_, broker_.partitions(), {}, {},
                            [](const Partition& each) { return each.records.size(); });
}

}  // namespace weir::dst
