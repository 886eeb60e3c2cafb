#include "runtime/tenure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/fleet/image.hpp"
#include "runtime/shadow.hpp"

namespace weir {
namespace {

/// How often an owner makes sure that the journal still holds what a restore needs.
constexpr Duration watch_interval = std::chrono::seconds{10};

Scopes scopes_of(const Config& config) {
  Scopes scopes;
  for (const Team& team : config.kafka.teams) {
    scopes.emplace(team_topic(config.shadow.of.value_or(config.kafka.prefix), team.name),
                   team.pool);
  }
  return scopes;
}

std::vector<Decision> numbered_rejects(const Intake& intake, DecisionId first) {
  std::vector<Decision> all;
  for (const auto& [sender, rejects] : intake.rejects) {
    const auto index = first.index + static_cast<std::uint32_t>(all.size());
    std::ranges::move(rejects.decisions(first.tick, index), std::back_inserter(all));
  }
  return all;
}

}  // namespace

JournalError journal_replaced(const JournalLog& journal, std::int64_t end,
                              std::uint64_t committed) {
  return JournalError{fmt::format(
      "the journal now ends at {}, before its tick {}: it was deleted, cut short or created anew "
      "while Weir ran; put it back from a copy, or begin a new shard with another kafka.prefix or "
      "standalone.directory. A restart as it is would decide old input a second time",
      journal.describe(end), committed)};
}

Tenure::Tenure(const Config& config, const LivePorts& ports, Experience& experience,
               Inheritance inheritance)
    : config_(config),
      ports_(ports),
      experience_(experience),
      engine_(inheritance.engine),
      end_(std::move(inheritance.end)),
      snapshots_(std::move(inheritance.snapshots)),
      scribe_(ports.journal, ports.clock, ports.audience, inheritance.position),
      borrowed_(inheritance.borrowed),
      engine_clock_(end_.now.engine),
      metrics_clock_(end_.now.metrics),
      scopes_(scopes_of(config)),
      address_(ports.audience != nullptr ? ports.audience->address() : ""),
      gathering_(config, ports, experience.quarantine) {}

void Tenure::serve(const std::stop_token& stop) {
  begin_epoch();
  while (!stop.stop_requested() && ports_.mandate.held()) {
    if (!after_snapshot_ && snapshots_.due(end_.now.wall, config_.journal)) {
      take_snapshot();
    }
    watch_journal();
    gathering_.gather();
    advance_clocks();
    const auto wanted = wanted_now();
    if (!tick_is_due(*wanted)) {
      commit();
      ports_.source.wait();
      continue;
    }
    const bool reloaded = policy_of(*wanted) != end_.policy;
    run_tick(*wanted, reloaded);
    if (reloaded) {
      log(Severity::info, fmt::format("the new policy holds from tick {}", end_.tick));
    }
    experience_.quarantine.passed(gathering_.records());
    if (!scribe_.open()) {
      experience_.setbacks = 0;
    }
    gathering_.clear();
  }
  commit();
}

void Tenure::begin_epoch() {
  const std::uint64_t restored = end_.tick;
  if (restored < experience_.faulty_reading_tick) {
    experience_.faulty_reading.reset();
  }
  if (borrowed_) {
    take_snapshot();
  }
  if (config_.shadow.of) {
    own_acks_ = acks_for_unanswered(engine_);
  }
  if (ports_.telemetry != nullptr) {
    ports_.telemetry->begin(*engine_.view().ledger, [&source = ports_.source] { source.wake(); });
  }
  ++end_.epoch;
  if (ports_.supervisor != nullptr) {
    ports_.supervisor->begin(engine_.view(), end_.epoch,
                             [&source = ports_.source] { source.wake(); });
  }
  ports_.source.seek(end_.positions);
  experience_.wall.advance(ports_.clock.wall(), ports_.clock.steady());
  experience_.wall.raise_to(end_.now.wall);
  run_tick(*wanted_now(), true);
  last_caught_up_ = ports_.clock.steady();
  last_watched_ = last_caught_up_;
  gathering_.begin(last_caught_up_);
  if (ports_.audience != nullptr) {
    ports_.audience->take_stance(Stance::owner, [&source = ports_.source] { source.wake(); });
  }
  log(Severity::info, fmt::format("ready: shard '{}', epoch {}, {} ticks restored",
                                  config_.kafka.prefix, end_.epoch, restored));
}

void Tenure::advance_clocks() {
  const Duration steady = ports_.clock.steady();
  experience_.wall.advance(ports_.clock.wall(), steady);
  engine_clock_.advance(steady, ports_.source.progress(Input::events));
  metrics_clock_.advance(steady, ports_.source.progress(Input::metrics));
  if (ports_.audience != nullptr) {
    ports_.audience->pulse(engine_clock_.running(), metrics_clock_.running());
  }
  if (engine_clock_.running() && metrics_clock_.running()) {
    last_caught_up_ = steady;
  } else if (steady - last_caught_up_ >= LogThrottle::interval && !gathering_.records().empty() &&
             lag_warnings_.allows(steady)) {
    log(Severity::warning, engine_clock_.running()
                               ? "behind on the metrics: no link turns stale until caught up"
                               : "behind on the events: nothing times out until caught up");
  }
}

/// The state in memory is sound, so a new snapshot mends a journal that has lost its beginning.
void Tenure::watch_journal() {
  const Duration steady = ports_.clock.steady();
  if (steady - last_watched_ < watch_interval || !engine_clock_.running()) {
    return;
  }
  last_watched_ = steady;
  const Extent extent = ports_.journal.extent();
  if (extent.end < std::exchange(watched_end_, extent.end)) {
    throw journal_replaced(ports_.journal, extent.end, end_.tick);
  }
  snapshots_.forget_before(extent.first);
  if (extent.first > snapshots_.base()) {
    gone_before_ = extent.first;
    snapshots_.note_loss();
  }
}

std::shared_ptr<const PolicySource::Wanted> Tenure::wanted_now() const {
  auto wanted = ports_.policy.wanted();
  return ports_.supervisor != nullptr ? ports_.supervisor->amend(std::move(wanted)) : wanted;
}

/// The last good file that a standby has read may be older than the policy in force.
const Policy& Tenure::policy_of(const Wanted& wanted) const {
  return wanted.fault && end_.tick > 0 ? end_.policy : wanted.policy;
}

bool Tenure::has_new_fault(const Wanted& wanted) const {
  return wanted.fault && experience_.faulty_reading != wanted.reading;
}

bool Tenure::tick_is_due(const Wanted& wanted) const {
  return gathering_.full() ||
         (!gathering_.records().empty() && gathering_.warm(Input::events) &&
          gathering_.warm(Input::metrics)) ||
         wakeup_.at_once || engine_clock_.passed(wakeup_.engine) ||
         metrics_clock_.passed(wakeup_.metrics) || ports_.journal.disturbed() ||
         !own_acks_.empty() || snapshots_.urgent() || has_new_fault(wanted) ||
         policy_of(wanted) != end_.policy;
}

void Tenure::run_tick(const Wanted& wanted, bool states_policy) {
  const Duration steady = ports_.clock.steady();
  const auto budget_of = [&](const std::string& sender) {
    return experience_.allowances[sender].available(steady);
  };
  Intake intake = take_in(gathering_.records(),
                          {.format = config_.kafka.format,
                           .shadow = config_.shadow.of.has_value(),
                           .scopes = scopes_,
                           .reject_budget = budget_of,
                           .poisoned = experience_.quarantine.poisoned()},
                          experience_.wall);
  const std::size_t own_acks = own_acks_.size();
  const auto tick = next_tick(states_policy ? std::optional{policy_of(wanted)} : std::nullopt,
                              std::move(intake.events));
  Outcome outcome = step(tick);
  const Duration step_time = ports_.clock.steady() - steady;
  if (ports_.telemetry != nullptr) {
    ports_.telemetry->follow(outcome.effects);
  }
  end_.tick = tick->number;
  end_.now = tick->now;
  end_.positions = ports_.source.positions();
  if (tick->policy) {
    end_.policy = *tick->policy;
  }
  JournalEntry entry{.tick = without_refused(std::move(*tick), outcome.refused),
                     .effects = std::move(outcome.effects),
                     .positions = end_.positions,
                     .engine_version = WEIR_VERSION,
                     .base = snapshots_.base(),
                     .shard = config_.kafka.prefix,
                     .owner = address_};
  for (RefusedEvent& refused : outcome.refused) {
    if (refused.index >= own_acks) {
      const std::size_t record = intake.records.at(refused.index - own_acks);
      intake.reject(gathering_.records()[record], record, reject_of(std::move(refused)), scopes_);
    }
  }
  if (ports_.supervisor != nullptr) {
    ports_.supervisor->follow(entry.tick.policy, entry.effects, intake.watched);
  }
  std::vector<Decision> rejects = numbered_rejects(intake, {end_.tick, outcome.next_index});

  if (wanted.fault && has_new_fault(wanted)) {
    const auto index = outcome.next_index + static_cast<std::uint32_t>(rejects.size());
    rejects.push_back({{end_.tick, index}, *wanted.fault});
    experience_.faulty_reading = wanted.reading;
    experience_.faulty_reading_tick = end_.tick;
  }
  write_tick(entry, rejects, outcome.decisions);
  std::size_t rejected = 0;
  for (const auto& [sender, its_rejects] : intake.rejects) {
    rejected += its_rejects.count();
  }
  scribe_.show({std::make_shared<const Tick>(std::move(entry.tick)), std::move(entry.effects),
                std::move(outcome.node_news), address_, step_time, rejects, rejected,
                std::move(intake.receipts)});
  // After a full tick another is likely to wait, which is computed while this one is on its way.
  if (states_policy || !gathering_.full() || !scribe_.may_stay_open()) {
    commit();
  }
  for (const auto& [sender, its_rejects] : intake.rejects) {
    experience_.allowances[sender].spend(steady, its_rejects.count());
  }
  if (rejected > 0) {
    warn_of(rejects, steady);
  }
  wakeup_ = outcome.wakeup;
  if (config_.shadow.of) {
    own_acks_ = acks_for(outcome.decisions);
  }
}

/// A shadow's own acks come first.
std::shared_ptr<Tick> Tenure::next_tick(std::optional<Policy> policy, std::vector<Event> events) {
  events.insert(events.begin(), std::make_move_iterator(own_acks_.begin()),
                std::make_move_iterator(own_acks_.end()));
  own_acks_.clear();
  return std::make_shared<Tick>(
      Tick{.number = end_.tick + 1,
           .epoch = end_.epoch,
           .now = {experience_.wall.now(), engine_clock_.take(), metrics_clock_.take()},
           .policy = std::move(policy),
           .events = std::move(events),
           .after_snapshot = std::exchange(after_snapshot_, false)});
}

Outcome Tenure::step(const std::shared_ptr<const Tick>& tick) {
  try {
    return ports_.step(engine_, tick);
  } catch (const EngineFailure& failure) {
    commit();  // So that reading resumes with the records under suspicion.
    experience_.quarantine.failed(gathering_.records());
    const std::string input = gathering_.records().size() == 1
                                  ? to_text(gathering_.records().front().origin)
                                  : fmt::format("{} records", gathering_.records().size());
    throw TickFailed(fmt::format("the engine failed in tick {}, on {}: {}", tick->number, input,
                                 failure.what()));
  }
}

void Tenure::write_tick(const JournalEntry& entry, const std::vector<Decision>& rejects,
                        const std::vector<Decision>& decisions) {
  snapshots_.note_tick(end_.now.wall, scribe_.append(encode_journal_entry(entry), end_.positions));
  const DecisionHeader header{config_.kafka.prefix, end_.epoch, end_.tick, end_.now.wall};
  scribe_.publish(header, rejects, config_.kafka);
  scribe_.publish(header, decisions, config_.kafka);
}

void Tenure::take_snapshot() {
  commit();
  const std::optional<std::int64_t> trim_to = snapshots_.trim_point(end_.now.wall, config_.journal);
  snapshots_.forget_before(trim_to.value_or(0));
  const Duration began = ports_.clock.steady();
  const Checkpoint checkpoint{end_.tick, end_.now.wall, scribe_.position()};
  const std::size_t bytes = scribe_.append(encode_snapshot({.positions = end_.positions,
                                                            .engine_version = WEIR_VERSION,
                                                            .position = checkpoint.position,
                                                            .earlier = snapshots_.checkpoints(),
                                                            .owner = address_},
                                                           engine_.view()),
                                           end_.positions);
  commit();
  snapshots_.note_snapshot(checkpoint, bytes);
  if (ports_.audience != nullptr) {
    ports_.audience->note_snapshot(ports_.clock.steady() - began, bytes);
  }
  after_snapshot_ = true;
  // Not before the commit: to an owner that has been replaced, its successor's trims look the same.
  if (const std::optional<std::int64_t> first = std::exchange(gone_before_, std::nullopt)) {
    log(Severity::error,
        fmt::format("the beginning of the journal is gone, up to {}; wrote a snapshot, without "
                    "which it could not be restored. Nothing but Weir may delete from the journal",
                    ports_.journal.describe(*first)));
  }
  if (trim_to) {
    ports_.journal.trim(*trim_to);
  }
}

void Tenure::commit() {
  if (!scribe_.open()) {
    return;
  }
  if (!scribe_.commit(end_.positions)) {
    throw journal_replaced(ports_.journal, scribe_.position(), experience_.last_committed);
  }
  experience_.last_committed = end_.tick;
  if (ports_.supervisor != nullptr) {
    ports_.supervisor->commit();
  }
}

/// A producer that writes the wrong format probably cannot read its rejects either.
void Tenure::warn_of(const std::vector<Decision>& rejects, Duration steady) {
  if (!experience_.reject_warnings.allows(steady)) {
    return;
  }
  const auto& first = std::get<Reject>(rejects.front().payload);
  log(Severity::warning,
      fmt::format("rejected {}: {}{}{} (the decisions have every reject)", first.origin,
                  first.field, first.field.empty() ? "" : ": ", first.message));
}

}  // namespace weir
