#include "debug/what_if.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/model/overloaded.hpp"
#include "debug/announcer.hpp"
#include "debug/verifier.hpp"

namespace weir::debug {
namespace {

/// What makes two commands the same to their executor.
using CommandKey = std::tuple<JobKey, AttemptId, std::string, std::size_t, Step>;

std::map<CommandKey, DecisionId> new_commands(const std::vector<Decision>& decisions,
                                              std::uint64_t tick) {
  std::map<CommandKey, DecisionId> commands;
  for (const Decision& decision : decisions) {
    if (!is_command(decision) || decision.id.tick != tick) {
      continue;
    }
    const auto [attempt, step] = std::visit(
        Overloaded{
            [](const Place& place) { return std::pair{place.attempt, Step{}}; },
            [](const Release& release) { return std::pair{release.attempt, Step{}}; },
            [](const Migrate& migrate) { return std::pair{migrate.move->source, migrate.step}; },
            [](const auto&) { return std::pair{AttemptId{}, Step{}}; },
        },
        decision.payload);
    commands[{*job_of(decision), attempt, std::string{decision_key(decision)},
              decision.payload.index(), step}] = decision.id;
  }
  return commands;
}

/// The course that events would have taken.
class Alternative {
 public:
  Alternative(Engine& engine, const Policy& policy, Changes& changes, std::uint64_t first_tick)
      : engine_(engine),
        policy_(policy),
        changes_(changes),
        first_tick_(first_tick),
        last_{.number = first_tick - 1} {}

  /// `same_policy`: as the one under which this tick was decided.
  void take(const JournalEntry& entry, const std::vector<Decision>& recorded, bool same_policy) {
    if (!same_policy) {
      fire_timers(entry.tick.now);
    }
    changes_.note(Changes::Side::recorded, stamp_of(entry.tick), recorded);
    const Outcome outcome = step({.epoch = entry.tick.epoch,
                                  .now = entry.tick.now,
                                  .events = events_of(entry),
                                  .after_snapshot = entry.tick.after_snapshot});

    auto theirs = new_commands(recorded, entry.tick.number);
    std::vector<Event> acks;
    for (const auto& [key, id] : new_commands(outcome.decisions, last_.number)) {
      if (const auto twin = theirs.extract(key)) {
        twins_[twin.mapped()] = id;
      } else {
        acks.push_back(confirm(key, id));
      }
    }
    for (const auto& [key, id] : theirs) {
      part(key);
    }
    settle(std::move(acks));
  }

 private:
  Outcome step(Tick tick) {
    tick.number = last_.number + 1;
    last_ = {tick.number, tick.epoch, tick.now};
    if (tick.number == first_tick_) {
      tick.policy = policy_;
    }
    const auto shared = std::make_shared<const Tick>(std::move(tick));
    Outcome outcome = engine_.step(shared);
    wakeup_ = outcome.wakeup;
    changes_.note(Changes::Side::what_if, stamp_of(last_), outcome.decisions);
    for (const RefusedEvent& refused : outcome.refused) {
      if (std::holds_alternative<Submit>(shared->events.at(refused.index).payload)) {
        changes_.note(refused);
      }
    }
    return outcome;
  }

  /// Only one of the two courses has this command.
  void part(const CommandKey& command) {
    parted_jobs_.insert(std::get<JobKey>(command));
    parted_nodes_.insert(std::get<std::string>(command));
  }

  Event confirm(const CommandKey& command, DecisionId id) {
    part(command);
    return {.payload = Ack{id}};
  }

  /// A tick that history did not have. Returns the acks of its commands.
  std::vector<Event> insert_tick(const Moment& now, std::vector<Event> events) {
    const Outcome outcome = step({.epoch = last_.epoch, .now = now, .events = std::move(events)});
    std::vector<Event> acks;
    for (const auto& [key, id] : new_commands(outcome.decisions, last_.number)) {
      acks.push_back(confirm(key, id));
    }
    return acks;
  }

  /// Confirms commands, and those that follow from that, with no time passing.
  void settle(std::vector<Event> acks) {
    while (!acks.empty() || (!parted_jobs_.empty() && wakeup_.at_once)) {
      acks = insert_tick(last_.now, std::move(acks));
    }
  }

  /// Those that history had no tick for.
  void fire_timers(const Moment& next) {
    while (wakeup_.engine &&
           std::max(*wakeup_.engine, last_.now.engine) + tolerated_lag < next.engine) {
      const Duration pause = std::max(*wakeup_.engine - last_.now.engine, Duration{1});
      settle(insert_tick({std::min(last_.now.wall + pause, next.wall), last_.now.engine + pause,
                          std::min(last_.now.metrics + pause, next.metrics)},
                         {}));
    }
  }

  /// Where the courses have parted, what executors said of attempts and places does not apply.
  /// There, tasks end as the recorded effects say.
  std::vector<Event> events_of(const JournalEntry& entry) {
    std::vector<Event> events;
    bool list_dropped = false;
    for (Event event : entry.tick.events) {
      if (auto* ack = std::get_if<Ack>(&event.payload); ack != nullptr && !translate(*ack)) {
        continue;
      }
      if (auto* report = std::get_if<Report>(&event.payload);
          report != nullptr && report->tasks && parted_nodes_.contains(report->node)) {
        report->tasks.reset();
        list_dropped = true;
      }
      events.push_back(std::move(event));
    }
    for (const Effect& effect : entry.effects) {
      if (const auto* ended = std::get_if<TasksEnded>(&effect.change);
          ended != nullptr && (list_dropped || parted_jobs_.contains(effect.job))) {
        events.push_back({.payload = Finish{effect.job, ended->task, std::nullopt, ended->error}});
      }
    }
    return events;
  }

  bool translate(Ack& ack) {
    const auto twin = twins_.find(ack.decision);
    if (twin == twins_.end()) {
      return ack.decision.tick < first_tick_;
    }
    ack.decision = twin->second;
    if (!ack.pending && ack.error.empty()) {
      twins_.erase(twin);
    }
    return true;
  }

  Engine& engine_;
  const Policy& policy_;
  Changes& changes_;
  std::uint64_t first_tick_;
  Tick last_;  // Without its events.
  Wakeup wakeup_;
  std::map<DecisionId, DecisionId> twins_;  // From the recorded command to ours.
  std::set<JobKey> parted_jobs_;
  std::set<std::string> parted_nodes_;
};

}  // namespace

Changes what_if(Tape& tape, const Policy& policy, const std::optional<JobFilter>& job,
                unsigned threads) {
  const auto engine = engine_for(tape, threads);
  Announcer announcer(tape.image().get());
  Changes changes(job);
  bool same_policy = (tape.start() ? tape.start()->policy : Policy{}) == policy;
  // A restore leaves out when waiting jobs are next to plan, so the ticks before the range are also
  // decided anew, for as long as that gives what was recorded.
  std::optional<Verifier> lead(std::in_place, tape, threads);
  std::optional<Alternative> alternative;
  while (auto entry = tape.next()) {
    const std::vector<Decision> recorded = announcer.decisions(*entry);
    same_policy = entry->tick.policy ? *entry->tick.policy == policy : same_policy;
    if (entry->lead_in) {
      if (lead && lead->difference(*entry)) {
        lead.reset();
      }
      restore(*engine, std::move(*entry));
      continue;
    }
    if (!alternative) {
      alternative.emplace(lead ? lead->engine() : *engine, policy, changes, entry->tick.number);
    }
    alternative->take(*entry, recorded, same_policy);
  }
  tape.require_ticks();
  changes.close(tape.span());
  return changes;
}

}  // namespace weir::debug
