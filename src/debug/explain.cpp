#include "debug/explain.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <utility>

#include "core/fleet/inquiry.hpp"
#include "core/job/status.hpp"
#include "core/model/limits.hpp"
#include "debug/announcer.hpp"
#include "runtime/log.hpp"

namespace weir::debug {
namespace {

constexpr std::size_t most_history = 12;
constexpr std::size_t most_events = 10;

Choice choice_in(const Mirror& mirror) {
  const Context& now = mirror.context();
  return {.at = {now.tick, now.now.wall}, .policy = now.policy->placement.policy};
}

/// A gang that has begun stays in its cluster.
Choice choice_of_place(Mirror& mirror, const JobKey& job, std::string cluster, std::int32_t task) {
  const JobLedger& ledger = *mirror.find_job(job);
  for (const auto& [leg, attempt] : ledger.attempts()) {
    if (cluster.empty() && ledger.spec()->min_tasks > 1 && !attempt.given_up()) {
      cluster = attempt.cluster;
    }
  }
  Choice choice = choice_in(mirror);
  choice.survey = survey_place(mirror, job, cluster, task);
  choice.cluster = mirror.ledger().clusters().size() > 1 ? std::move(cluster) : "";
  choice.together = needed_together(ledger);
  return choice;
}

Choice choice_of_move(Mirror& mirror, const JobKey& job, AttemptId source, const Placement* taken) {
  Choice choice = choice_in(mirror);
  choice.is_move = true;
  choice.survey = survey_move(mirror, job, source, taken);
  return choice;
}

/// For a job that has a task which waits, or which cannot move.
std::optional<Choice> open_choice(Mirror& mirror, const JobKey& job,
                                  std::optional<std::int32_t> task) {
  const JobLedger* live = mirror.find_job(job);
  if (live == nullptr || live->outcome()) {
    return std::nullopt;
  }
  const JobLedger& ledger = *live;
  const auto is_in = [&](TaskPhase phase) {
    return task ? ledger.task(*task).phase == phase : ledger.count(phase) > 0;
  };
  if (is_in(TaskPhase::waiting) || is_in(TaskPhase::backing_off)) {
    return choice_of_place(mirror, job, {}, task.value_or(0));
  }
  for (const auto& [leg, why] : ledger.stuck()) {
    if (task.value_or(leg.task) == leg.task) {
      return choice_of_move(mirror, job, leg, nullptr);
    }
  }
  return std::nullopt;
}

/// `engine` is at the tick before. It is taken as far as the effect before the decision's.
std::optional<Choice> choice_before(Engine& engine, const JournalEntry& entry, DecisionId id) {
  const auto found = std::ranges::find(entry.effects, id, &Effect::decision);
  if (found == entry.effects.end()) {
    return std::nullopt;
  }
  const Effect& effect = *found;
  const auto* placed = std::get_if<Placed>(&effect.change);
  const auto* migrated = std::get_if<Migrated>(&effect.change);
  if (placed == nullptr && migrated == nullptr &&
      !std::holds_alternative<StatusSet>(effect.change)) {
    return std::nullopt;
  }
  // The tasks of a job stay in one cluster for as long as it has room.
  const bool follows = std::any_of(entry.effects.begin(), found, [&](const Effect& other) {
    return other.job == effect.job && other.cluster == effect.cluster &&
           std::holds_alternative<Placed>(other.change);
  });
  restore(engine, {entry.tick, {entry.effects.begin(), found}});
  Mirror mirror{engine.save()};

  if (placed != nullptr) {
    Choice choice =
        choice_of_place(mirror, effect.job, follows ? effect.cluster : "", placed->attempt.task);
    choice.taken = placed->placement;
    return choice;
  }
  if (migrated != nullptr) {
    const Move& move = *migrated->move;
    Choice choice = choice_of_move(mirror, effect.job, move.source, &move.to);
    choice.taken = move.to;
    return choice;
  }
  return open_choice(mirror, effect.job, std::nullopt);
}

std::vector<Event> events_about(const JournalEntry& entry, const Decision& decision,
                                const Image& before) {
  std::vector<std::string> nodes;
  if (const auto* migrate = std::get_if<Migrate>(&decision.payload)) {
    nodes = {migrate->move->from.node, migrate->move->to.node};
  } else if (const auto* notice = std::get_if<Notice>(&decision.payload)) {
    nodes = {notice->node};
  } else if (is_command(decision) || std::holds_alternative<Throttle>(decision.payload)) {
    nodes = {std::string{decision_key(decision)}};
  }
  const JobKey* job = job_of(decision);
  const JobTrail trail(job != nullptr ? JobFilter{job->name, job->run} : JobFilter{}, &before);
  std::vector<Event> events;
  for (const Event& event : entry.tick.events) {
    const std::string node = node_of(event);
    if (events.size() < most_events &&
        (trail.concerns(event) || (!node.empty() && std::ranges::count(nodes, node) > 0))) {
      events.push_back(event);
    }
  }
  return events;
}

/// The task whose place this decision chose, if it chose one.
std::optional<std::int32_t> placed_task(const Decision& decision) {
  if (const auto* place = std::get_if<Place>(&decision.payload)) {
    return place->attempt.task;
  }
  const auto* migrate = std::get_if<Migrate>(&decision.payload);
  return migrate != nullptr && migrate->step == Step::precopy
             ? std::optional{migrate->move->source.task}
             : std::nullopt;
}

std::vector<std::pair<AttemptId, Placement>> places_of(Mirror& mirror, const JobKey& job,
                                                       std::optional<std::int32_t> task) {
  std::vector<std::pair<AttemptId, Placement>> places;
  for (const auto& [leg, attempt] : mirror.find_job(job)->attempts()) {
    if (places.size() < most_history && task.value_or(leg.task) == leg.task &&
        !attempt.given_up()) {
      places.emplace_back(
          leg, mirror.cluster(attempt.cluster).ledger().find_booking(job, leg)->placement);
    }
  }
  return places;
}

/// Reads backwards, a snapshot at a time, so that a recent job costs only the recent journal.
class JobSearch {
 public:
  JobSearch(JobFilter job, std::optional<std::int32_t> task) : job_(std::move(job)), task_(task) {}

  /// Goes on to the job's admission, its latest place or the beginning of the journal.
  void run(JournalLog& log, TickStamp end, bool wants_place) {
    auto [until, until_time] = end;
    for (bool more = true; more && until > 0;) {
      std::optional<Tape> tape;
      try {
        tape.emplace(Tape::towards(log, until - 1));
      } catch (const NotInJournal&) {
        trimmed = {until, until_time};
        return;
      }
      tape->extend_to(until);
      take(read(*tape));
      const auto image = tape->image();
      until = image ? image->tick : 0;
      until_time = image ? image->now.wall : WallTime{};
      const bool admitted_here =
          job_.run && (!image || image->ledger.find_job({job_.name, *job_.run}) == nullptr) &&
          !history.empty();
      more = wants_place && !place && !admitted_here;
    }
  }

  [[nodiscard]] const JobFilter& job() const { return job_; }

  std::deque<PublishedDecision> history;
  std::optional<DecisionId> place;  // Of several in one tick, the first: it chose the cluster.
  std::optional<TickStamp> trimmed;
  std::optional<JobStatus> status;

 private:
  std::vector<PublishedDecision> read(Tape& tape) const {
    Announcer announcer(tape.image().get());
    std::vector<PublishedDecision> found;
    while (const auto entry = tape.next()) {
      for (Decision& decision : announcer.decisions(*entry)) {
        if (const JobKey* job = job_of(decision); job != nullptr && job_.matches(*job)) {
          found.push_back({header_of(*entry), std::move(decision)});
        }
      }
    }
    return found;
  }

  void take(std::vector<PublishedDecision> found) {
    for (PublishedDecision& published : found | std::views::reverse) {
      const Decision& decision = published.decision;
      const JobKey& key = *job_of(decision);
      if (!job_.matches(key)) {
        continue;
      }
      job_.run = key.run;
      if (const auto* told = std::get_if<Status>(&decision.payload); told != nullptr && !status) {
        status = told->status;
      }
      if (const auto task = placed_task(decision);
          task && (!place || place->tick == decision.id.tick) && task_.value_or(*task) == *task) {
        place = decision.id;
      }
      if (history.size() < most_history) {
        history.push_front(std::move(published));
      }
    }
  }

  JobFilter job_;
  std::optional<std::int32_t> task_;
};

}  // namespace

std::optional<DecisionId> decision_id_in(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, '-');
  DecisionId id;
  const bool numbers =
      absl::SimpleAtoi(parts.first, &id.tick) && absl::SimpleAtoi(parts.second, &id.index);
  return numbers && to_text(id) == text ? std::optional{id} : std::nullopt;
}

Explanation explain_decision(JournalLog& log, DecisionId id) {
  Tape tape(log, {id.tick, id.tick});
  const auto engine = engine_for(tape);
  std::optional<JournalEntry> entry = tape.next();
  for (; entry && entry->lead_in; entry = tape.next()) {
    restore(*engine, std::move(*entry));
  }
  tape.require_ticks();
  const auto before = engine->save();
  const std::vector<Decision> decisions = Announcer(before.get()).decisions(entry.value());
  const auto decision = std::ranges::find(decisions, id, &Decision::id);
  if (decision == decisions.end()) {
    throw NotInJournal(
        fmt::format("there is no decision {} in {}. The journal holds no rejects; for a job of "
                    "that name, use --job",
                    to_text(id), to_text(stamp_of(entry->tick))));
  }

  Explanation explanation{.decision = PublishedDecision{header_of(*entry), *decision},
                          .events = events_about(*entry, *decision, *before)};
  if (const JobKey* job = job_of(*decision)) {
    explanation.job = *job;
  }
  const auto* migrate = std::get_if<Migrate>(&decision->payload);
  if (migrate == nullptr || migrate->step == Step::precopy) {
    explanation.choice = choice_before(*engine, *entry, id);
    return explanation;
  }
  try {
    explanation.choice = explain_decision(log, migrate->move->id).choice;
  } catch (const NotInJournal& gone) {
    weir::log(Severity::warning, fmt::format("its PRECOPY cannot be reopened: {}", gone.what()));
  }
  return explanation;
}

Explanation explain_live_job(Mirror& mirror, const JobKey& job, std::optional<std::int32_t> task,
                             std::int32_t most_tried) {
  const JobLedger& ledger = *mirror.find_job(job);
  if (task >= ledger.size()) {
    throw NotInJournal(fmt::format("{} has no task {}: its tasks are 0 to {}", to_text(job), *task,
                                   ledger.size() - 1));
  }
  return {.job = job,
          .status = ledger.status(),
          .as_of = {mirror.context().tick, mirror.context().now.wall},
          .booked = places_of(mirror, job, task),
          .choice =
              keeps_to_one_cluster(*ledger.spec()) && ledger.count(TaskPhase::waiting) > most_tried
                  ? std::nullopt
                  : open_choice(mirror, job, task)};
}

Explanation explain_job(JournalLog& log, JobFilter job, std::optional<std::int32_t> task,
                        const std::optional<Bound>& until) {
  const auto image = state_at(log, until);
  Explanation explanation;
  for (const auto& [id, ledger] : image->jobs | std::views::reverse) {
    if (const JobSpec& spec = *ledger.spec(); job.matches(spec.key)) {
      job.run = spec.key.run;
      Mirror mirror{copy_for_mirror(*image)};
      explanation = explain_live_job(mirror, spec.key, task, limits::tasks_per_job);
      break;
    }
  }

  const TickStamp as_of{image->tick, image->now.wall};
  JobSearch search(std::move(job), task);
  search.run(log, as_of, !explanation.choice);
  const JobKey key{search.job().name, search.job().run.value_or("")};
  if (const JobState* ended = image->ledger.find_ended(key); ended != nullptr && !search.status) {
    search.status = {*ended};
  }
  if (image->ledger.find_job(key) == nullptr && !search.status && search.history.empty()) {
    throw NotInJournal(fmt::format(
        "the journal has nothing on {}, {}up to {}; a submit that was rejected shows only among "
        "the decisions",
        to_text(search.job()),
        search.trimmed ? "from its beginning after " + to_text(*search.trimmed) + " " : "",
        to_text(as_of)));
  }
  if (task && !explanation.choice && !search.place && !search.trimmed) {
    throw NotInJournal(fmt::format("task {} of {} has had no place", *task, to_text(key)));
  }
  const std::optional<JobStatus> status = explanation.status ? explanation.status : search.status;
  auto booked = std::move(explanation.booked);
  if (!explanation.choice && search.place) {
    explanation = explain_decision(log, *search.place);
  }
  explanation.job = key;
  explanation.booked = std::move(booked);
  explanation.trimmed = explanation.choice ? std::nullopt : search.trimmed;
  explanation.status = status;
  explanation.as_of = as_of;
  explanation.history.assign(search.history.begin(), search.history.end());
  return explanation;
}

std::vector<std::size_t> shown_fits(const Choice& choice, std::size_t places) {
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < choice.survey.fits.size(); ++index) {
    if (index < places ||
        (choice.taken && choice.survey.fits[index].node.name == choice.taken->node)) {
      shown.push_back(index);
    }
  }
  return shown;
}

}  // namespace weir::debug
