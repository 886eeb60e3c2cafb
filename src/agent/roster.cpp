#include "agent/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "agent/allotment.hpp"
#include "core/model/lookup.hpp"

namespace weir::agent {
namespace {

constexpr int rounds_remembered = 10;
constexpr std::size_t answers_kept = 32;

bool is_step(const Decision& command, Step step) {
  const auto* migrate = std::get_if<Migrate>(&command.payload);
  return migrate != nullptr && migrate->step == step;
}

/// Weir repeats these until they succeed.
bool takes_away(const Decision& command) {
  return std::holds_alternative<Release>(command.payload) || is_step(command, Step::release) ||
         is_step(command, Step::abort);
}

/// Nobody knows how far one of these got before a restart, and no workload may start twice.
bool makes_something(Duty duty) {
  return duty <= Duty::sync;
}

/// Why the copy that `origin` makes must not be brought any further.
std::optional<std::string> objection_to(const TaskRecord& task, const Decision& origin) {
  const std::int32_t attempt = about(origin).attempt;
  const auto* migrate = std::get_if<Migrate>(&origin.payload);
  if (attempt < task.attempt) {
    return fmt::format("attempt {} is older than attempt {}, which this node has seen", attempt,
                       task.attempt);
  }
  if (task.released) {
    return fmt::format("attempt {} has been released", attempt);
  }
  if (migrate != nullptr && migrate->move->id <= task.aborted) {
    return fmt::format("migration {} has been aborted", to_text(migrate->move->id));
  }
  return std::nullopt;
}

template <typename Test>
Copy* find_copy(TaskRecord& task, Test test) {
  const auto found = std::ranges::find_if(task.copies, test);
  return found != task.copies.end() ? &*found : nullptr;
}

Copy* plan_removal(TaskRecord& task, Duty& duty) {
  const Decision& command = task.commands.front().decision;
  const std::int32_t attempt = about(command).attempt;
  const auto* migrate = std::get_if<Migrate>(&command.payload);
  duty = is_step(command, Step::release) ? Duty::drain : Duty::stop;
  return find_copy(task, [&](const Copy& copy) {
    const DecisionId made = copy.origin.decision.id;
    return copy.attempt() == attempt &&
           (migrate == nullptr ||
            (duty == Duty::drain ? made < migrate->move->id : made == migrate->move->id));
  });
}

/// SYNC, DUAL_WRITE and CUTOVER.
Copy* plan_step(TaskRecord& task, Duty& duty) {
  const auto& migrate = std::get<Migrate>(task.commands.front().decision.payload);
  Copy* copy = find_copy(task, [&](const Copy& one) {
    return one.origin.decision.id == migrate.move->id && !one.discarded;
  });
  if (copy == nullptr) {
    throw std::runtime_error(
        fmt::format("this node holds nothing of migration {}: its PRECOPY never came, or the new "
                    "copy has ended",
                    to_text(migrate.move->id)));
  }
  const auto [needed, next] = migrate.step == Step::sync ? std::pair{Stage::copied, Duty::sync}
                              : migrate.step == Step::dual_write
                                  ? std::pair{Stage::started, Duty::dual_write}
                                  : std::pair{Stage::fed, Duty::cutover};
  if (copy->stage < needed) {
    throw std::runtime_error(
        fmt::format("the step before {} has not been done", to_text(migrate.step)));
  }
  duty = next;
  return copy->stage == needed ? copy : nullptr;
}

Stage stage_after(Duty duty) {
  return duty == Duty::precopy      ? Stage::copied
         : duty == Duty::sync       ? Stage::started
         : duty == Duty::dual_write ? Stage::fed
                                    : Stage::serving;
}

}  // namespace

Roster::Roster(RosterState state, bool rebooted, std::optional<Subnet> flows)
    : state_(std::move(state)), flows_(flows) {
  for (auto& [key, task] : state_.tasks) {
    const std::optional<Duty> cut_short = std::exchange(task.busy, std::nullopt);
    for (Copy& copy : task.copies) {
      copy.confined = false;
      const bool half_made = cut_short && makes_something(*cut_short) &&
                             copy.stage == (cut_short == Duty::sync ? Stage::copied : Stage::made);
      if (half_made) {
        copy.discarded = true;
        task.failure = "the agent was restarted while it did this";
      } else if (rebooted) {
        end(key, task, copy, "the host has restarted");
      }
    }
  }
}

void Roster::touch(TaskRecord& task) {
  task.idle_rounds = 0;
  changed_ = true;
}

void Roster::accept(const PublishedDecision& command) {
  const Decision& decision = command.decision;
  const auto [key, attempt] = about(decision);
  TaskRecord& task = state_.tasks[key];
  touch(task);
  const std::string* answered = lookup(task.answers, decision.id);
  if (answered != nullptr && (answered->empty() || !takes_away(decision))) {
    events_.push_back({.payload = Ack{decision.id, *answered}});
    return;
  }
  if (std::ranges::any_of(task.commands,
                          [&](const auto& other) { return other.decision.id == decision.id; })) {
    events_.push_back({.payload = Ack{.decision = decision.id, .pending = true}});
    return;
  }
  if (command.header.epoch < state_.epoch) {
    events_.push_back(
        {.payload = Ack{decision.id,
                        fmt::format("epoch {} is older than epoch {}, which this node has seen",
                                    command.header.epoch, state_.epoch)}});
    return;
  }
  state_.epoch = command.header.epoch;
  if (attempt > task.attempt) {
    task.attempt = attempt;
    task.released = false;
  }
  task.released |= attempt == task.attempt && std::holds_alternative<Release>(decision.payload);
  if (is_step(decision, Step::abort)) {
    task.aborted = std::max(task.aborted, std::get<Migrate>(decision.payload).move->id);
  }
  task.answers.erase(decision.id);
  task.commands.push_back(command);
}

std::vector<Work> Roster::begin_work(const Site& site) {
  std::vector<Work> begun;
  for (auto& [key, task] : state_.tasks) {
    if (std::optional<Work> work = task.busy ? std::nullopt : next_work(key, task, site)) {
      task.busy = work->duty;
      touch(task);
      begun.push_back(*std::move(work));
    }
  }
  return begun;
}

std::optional<Work> Roster::next_work(const TaskKey& key, TaskRecord& task, const Site& site) {
  Work work{key, Duty::discard};
  Copy* copy = find_copy(task, [](const Copy& one) { return one.discarded && !one.resting; });
  if (copy == nullptr) {
    work.duty = Duty::confine;
    copy = find_copy(task, [](const Copy& one) {
      return !one.confined && !one.leaving && !one.discarded && !one.resting;
    });
  }
  while (copy == nullptr && !task.commands.empty()) {
    std::string error = std::exchange(task.failure, std::nullopt).value_or("");
    try {
      copy = error.empty() ? plan(task, work.duty, site) : nullptr;
    } catch (const std::runtime_error& refusal) {
      error = refusal.what();
    }
    if (copy == nullptr) {
      answer(task, error);
    } else {
      work.command = task.commands.front();
    }
  }
  if (copy == nullptr) {
    return std::nullopt;
  }
  copy->leaving |= work.duty == Duty::drain || work.duty == Duty::stop;
  work.copy = *copy;
  work.shares_flow = std::ranges::any_of(task.copies, [&](const Copy& other) {
    return &other != copy && other.flow && copy->flow && other.flow->address == copy->flow->address;
  });
  return work;
}

Copy* Roster::plan(TaskRecord& task, Duty& duty, const Site& site) {
  const Decision& command = task.commands.front().decision;
  if (takes_away(command)) {
    return plan_removal(task, duty);
  }
  if (const std::optional<std::string> objection = objection_to(task, command)) {
    throw std::runtime_error(*objection);
  }
  const bool arrives =
      std::holds_alternative<Place>(command.payload) || is_step(command, Step::precopy);
  return arrives ? plan_arrival(task, duty, site) : plan_step(task, duty);
}

/// What is left here of an older attempt goes first.
Copy* Roster::plan_arrival(TaskRecord& task, Duty& duty, const Site& site) {
  const PublishedDecision& command = task.commands.front();
  const bool placed = std::holds_alternative<Place>(command.decision.payload);
  duty = Duty::stop;
  if (Copy* older = find_copy(
          task, [&](const Copy& one) { return one.attempt() < task.attempt || one.discarded; })) {
    return older;
  }
  if (task.ended && task.ended->attempt == task.attempt) {
    throw std::runtime_error(fmt::format("attempt {} has already run here", task.attempt));
  }
  if (placed ? !task.copies.empty() : find_copy(task, [&](const Copy& one) {
                                        return one.origin.decision.id == command.decision.id;
                                      }) != nullptr) {
    return nullptr;
  }
  duty = placed ? Duty::start : Duty::precopy;
  return &task.copies.emplace_back(allot(command, site, flows_, state_));
}

bool Roster::withdrawn(const Work& work) const {
  return work.duty <= Duty::cutover &&
         objection_to(state_.tasks.at(work.key), work.copy.origin.decision);
}

void Roster::complete(const Work& work, const std::string& error) {
  TaskRecord& task = state_.tasks.at(work.key);
  task.busy.reset();
  touch(task);
  const auto copy = std::ranges::find(task.copies, work.copy.number, &Copy::number);
  if (work.duty >= Duty::discard && !error.empty()) {
    copy->resting = true;
  } else if (work.duty == Duty::confine) {
    copy->confined = copy->throttle == work.copy.throttle;
  } else if (work.duty > Duty::cutover && error.empty()) {
    task.copies.erase(copy);
  } else if (error.empty() && !copy->discarded) {
    copy->stage = stage_after(work.duty);
    answer(task, "");
  } else {
    // After a later step has failed, the copy may be getting packets until its ABORT.
    copy->discarded |= makes_something(work.duty);
    task.failure = error.empty() ? "the new copy has ended" : error;
  }
}

void Roster::answer(TaskRecord& task, const std::string& error) {
  const DecisionId id = task.commands.front().decision.id;
  task.commands.pop_front();
  if (task.answers.size() >= answers_kept) {
    task.answers.erase(task.answers.begin());
  }
  task.answers[id] = error;
  touch(task);
  events_.push_back({.payload = Ack{id, error}});
}

void Roster::note_end(const TaskKey& key, std::uint16_t number, const std::string& error) {
  TaskRecord* task = lookup(state_.tasks, key);
  if (Copy* copy = task != nullptr
                       ? find_copy(*task, [&](const Copy& one) { return one.number == number; })
                       : nullptr) {
    end(key, *task, *copy, error);
  }
}

/// The end of a copy that does not serve is no end of the task, which lives on elsewhere.
void Roster::end(const TaskKey& key, TaskRecord& task, Copy& copy, const std::string& error) {
  if (copy.leaving || std::exchange(copy.discarded, true)) {
    return;
  }
  touch(task);
  if (copy.stage == Stage::serving) {
    task.ended = {key.job, key.task, copy.attempt(), true, error};
    events_.push_back({.payload = Finish{key.job, key.task, copy.attempt(), error}});
  }
}

void Roster::throttle(const Throttle& wanted) {
  TaskRecord* task = lookup(state_.tasks, TaskKey{wanted.job, wanted.attempt.task});
  if (task == nullptr) {
    return;
  }
  for (Copy& copy : task->copies) {
    if (copy.attempt() == wanted.attempt.attempt && copy.throttle != wanted.percent) {
      copy.throttle = wanted.percent;
      copy.confined = copy.resting = false;
    }
  }
}

void Roster::doubt_limits() {
  for (auto& [key, task] : state_.tasks) {
    for (Copy& copy : task.copies) {
      copy.confined = false;
      copy.resting = false;
    }
  }
}

void Roster::repeat_answers() {
  for (const auto& [key, task] : state_.tasks) {
    for (const auto& [id, error] : task.answers) {
      events_.push_back({.payload = Ack{id, error}});
    }
  }
}

void Roster::announce_pending() {
  for (const auto& [key, task] : state_.tasks) {
    for (const PublishedDecision& command : task.commands) {
      events_.push_back({.payload = Ack{.decision = command.decision.id, .pending = true}});
    }
  }
}

/// A copy that a migration has left behind is listed too, so that Weir releases it.
std::vector<ReportedTask> Roster::report() const {
  std::vector<ReportedTask> listed;
  for (const auto& [key, task] : state_.tasks) {
    std::set<std::int32_t> attempts;
    for (const Copy& copy : task.copies) {
      if (!copy.discarded && copy.stage > Stage::made && attempts.insert(copy.attempt()).second) {
        listed.push_back({key.job, key.task, copy.attempt()});
      }
    }
    if (task.ended && !attempts.contains(task.ended->attempt) && task.idle_rounds < 2) {
      listed.push_back(*task.ended);
    }
  }
  return listed;
}

void Roster::age() {
  for (auto at = state_.tasks.begin(); at != state_.tasks.end();) {
    TaskRecord& task = at->second;
    for (Copy& copy : task.copies) {
      copy.resting = false;
    }
    const bool over = task.commands.empty() && ++task.idle_rounds > rounds_remembered;
    if (over) {
      task.idle_rounds = rounds_remembered;
      task.ended.reset();
    }
    changed_ |= over && task.copies.empty();
    at = over && task.copies.empty() ? state_.tasks.erase(at) : std::next(at);
  }
}

bool Roster::idle() const {
  return std::ranges::all_of(state_.tasks, [](const auto& entry) {
    return !entry.second.busy && entry.second.commands.empty();
  });
}

}  // namespace weir::agent
