#include "runtime/gathering.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/intake.hpp"
#include "runtime/log.hpp"

namespace weir {
namespace {

/// How long a new owner waits for both inputs to arrive, so that a backlog is judged as a whole.
constexpr Duration warm_up = std::chrono::seconds{3};
/// Teams fill at most one part in so many of a tick, as do posts. A flood then leaves room for the
/// metrics, and keeps ticks short for the acks.
constexpr std::size_t parts_of_a_tick = 10;
/// Telemetry and the metrics topic go halves, and a supervisor leaves them as much.
constexpr std::size_t parts_for_readings = 2;

}  // namespace

bool Gathering::full() const {
  const auto usual = static_cast<std::size_t>(config_.engine.events_per_tick);
  return load_.records >= quarantine_.limit(usual) || load_.bytes >= bytes_per_tick;
}

bool Gathering::warm(Input input) const {
  return ports_.clock.steady() - started_ >= warm_up ||
         ports_.source.progress(input).read_until >= started_;
}

template <typename Next>
void Gathering::drain_share(Load& load, std::size_t parts, Next next) {
  const auto usual = static_cast<std::size_t>(config_.engine.events_per_tick);
  while (!full() && load.records * parts < usual && load.bytes * parts < bytes_per_tick) {
    std::optional<Record> record = next();
    if (!record) {
      return;
    }
    load.add(*record);
    add(std::move(*record));
  }
}

/// Teams and readings get the room that events leave, and wait for the nodes that they need.
/// Posts go first, so that no backlog keeps an operator out.
void Gathering::gather() {
  // Telemetry is matched to nodes as it is read, so those that are waiting must have had their
  // tick.
  if (ports_.telemetry != nullptr && records_.empty() && warm(Input::events)) {
    ports_.telemetry->listen();
  }
  if (ports_.audience != nullptr && warm(Input::events)) {
    drain_share(post_load_, parts_of_a_tick, [&] { return ports_.audience->next_post(); });
  }
  drain(Input::events);
  if (!warm(Input::events)) {
    return;
  }
  if (ports_.supervisor != nullptr) {
    drain_share(supervisor_load_, parts_for_readings, [&] { return ports_.supervisor->next(); });
  }
  if (!config_.kafka.teams.empty()) {
    drain_share(team_load_, parts_of_a_tick, [&] { return ports_.source.next(Input::teams); });
  }
  if (ports_.telemetry != nullptr) {
    drain_share(telemetry_load_, parts_for_readings, [&] { return ports_.telemetry->next(); });
  }
  drain(Input::metrics);
}

void Gathering::drain(Input input) {
  while (!full()) {
    std::optional<Record> record = ports_.source.next(input);
    if (!record) {
      return;
    }
    add(std::move(*record));
  }
}

void Gathering::add(Record record) {
  if (record.resumed_at) {
    log(Severity::error, fmt::format("{}: {}", to_text(record.origin), describe_loss(record)));
  }
  load_.add(record);
  records_.push_back(std::move(record));
}

void Gathering::clear() {
  records_.clear();
  load_ = {};
  post_load_ = {};
  team_load_ = {};
  telemetry_load_ = {};
  supervisor_load_ = {};
}

}  // namespace weir
