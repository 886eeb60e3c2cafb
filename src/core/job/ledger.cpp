#include "core/job/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir {
namespace {

constexpr std::size_t most_avoided_nodes = 32;

/// The attempt whose legs the change books, gives up or frees.
std::optional<AttemptId> attempt_of(const Change& change) {
  using Result = std::optional<AttemptId>;
  return std::visit(Overloaded{
                        [](const Placed& placed) -> Result { return placed.attempt; },
                        [](const Confirmed& confirmed) -> Result { return confirmed.attempt; },
                        [](const Withdrawn& withdrawn) -> Result { return withdrawn.attempt; },
                        [](const Freed& freed) -> Result { return freed.attempt; },
                        [](const Migrated& migrated) -> Result { return migrated.move->source; },
                        [](const auto&) -> Result { return std::nullopt; },
                    },
                    change);
}

}  // namespace

void JobLedger::apply(const Effect& effect, EngineTime now) {
  const std::optional<AttemptId> attempt = attempt_of(effect.change);
  const bool waited = count(TaskPhase::waiting) > 0 && awaited_parents_.empty();
  if (attempt) {
    hold(*attempt, -1);
  }
  change(effect, now);
  if (attempt) {
    hold(*attempt, 1);
  }
  if (!waited || std::holds_alternative<Placed>(effect.change)) {
    waiting_since_ = now;
  }
}

void JobLedger::hold(AttemptId attempt, std::int64_t sign) {
  const auto first = attempts_.lower_bound(attempt.at_leg(0));
  const auto end = attempts_.lower_bound({attempt.task, attempt.attempt + 1});
  if (first != end) {
    const bool leaving =
        std::all_of(first, end, [](const auto& leg) { return leg.second.given_up(); });
    add(holdings_, {first->second.job, leaving ? 0 : sign, leaving ? sign : 0});
  }
}

void JobLedger::change(const Effect& effect, EngineTime now) {
  std::visit(
      Overloaded{
          [&](const JobSet& set) { set_spec(set.job, now); },
          [&](const Placed& placed) {
            Task& row = move_task(placed.attempt.task, TaskPhase::placing, now);
            row.attempts = placed.attempt.attempt;
            row.leg = 0;
            attempts_[placed.attempt] = {effect.cluster, placed.placement.node, placed.job};
            attempts_.at(placed.attempt).since = now;
            set_deadline(placed.attempt, placed.deadline);
          },
          [&](const Confirmed& confirmed) { confirm(confirmed.attempt, now); },
          [&](const Migrated& migrated) { migrate(migrated, effect.cluster, now); },
          [&](const Stuck& stuck) {
            if (stuck.message.empty()) {
              stuck_.erase(stuck.attempt);
            } else {
              stuck_[stuck.attempt] = stuck.message;
            }
          },
          [&](const Extended& extended) { set_deadline(extended.attempt, extended.deadline); },
          [&](const Withdrawn& withdrawn) {
            Attempt& attempt = attempts_.at(withdrawn.attempt);
            ++attempt.releases;
            attempt.move.reset();
            stuck_.erase(withdrawn.attempt);
            attempt.cause = withdrawn.cause;
            attempt.message = withdrawn.message;
            set_deadline(withdrawn.attempt, withdrawn.deadline);
          },
          [&](const Freed& freed) {
            set_deadline(freed.attempt, std::nullopt);
            attempts_.erase(freed.attempt);
            stuck_.erase(freed.attempt);
          },
          [&](const BackedOff& backed_off) { back_off(backed_off, now); },
          [&](const Requeued& requeued) { move_task(requeued.task, TaskPhase::waiting, now); },
          [&](const TasksEnded& ended) { end_tasks(ended, now); },
          [&](const JobClosed& closed) {
            closed_ = closed.outcome;
            end_tasks({}, now);
          },
          [&](const TaskFailed& failed) {
            tasks_.at(static_cast<std::size_t>(failed.task)).failures = failed.failures;
          },
          [&](const HomeSet& set) { set_home(set, now); },
          [&](const UpgradeSet& set) {
            upgrade_ = set.upgrade;
            previous_ = upgrade_.rollback ? std::nullopt : previous_;
          },
          [&](const ParentSucceeded& succeeded) {
            succeeded_parents_.insert(succeeded.parent);
            awaited_parents_.erase(succeeded.parent);
            idle_since_ = now;
          },
          [&](const StatusSet& set) { status_ = set.status; },
          [&](const JobRetired&) { retired_ = true; },
          [](const auto&) {},
      },
      effect.change);
}

void JobLedger::set_spec(const std::shared_ptr<const JobSpec>& spec, EngineTime now) {
  if (!spec_) {
    idle_since_ = now;
  } else if (spec->kind != JobKind::batch && !same_tasks(*spec_, *spec)) {
    // A version whose upgrade did not end is none to go back to.
    previous_ = upgrade_.phase == UpgradePhase::none || !previous_ ? spec_ : previous_;
    upgrade_.rollback = false;
  }
  const std::int32_t old_size = spec_ ? size() : 0;
  spec_ = spec;
  list_parents();
  away_.clear();
  counts_ = {};
  failed_ = 0;
  for (std::int32_t index = 0; index < rows(); ++index) {
    changed_rows_.push_back(index);
    Task& row = tasks_[static_cast<std::size_t>(index)];
    if (index < size()) {
      ++counter(row.phase);
      failed_ += row.failed ? 1 : 0;
      row.left = index >= old_size && !row.home.empty() ? now : row.left;
    }
    if (spec->kind == JobKind::batch || spec->kind == JobKind::service) {
      row.home.clear();
    } else if (const Attempt* leg = lookup(attempts_, AttemptId{index, row.attempts, row.leg});
               leg != nullptr && spec->kind == JobKind::stateful &&
               row.phase == TaskPhase::running) {
      row.home = leg->node;
    }
    index_home(index, true);
  }
  counter(TaskPhase::waiting) += std::max(size() - rows(), 0);
}

void JobLedger::list_parents() {
  awaited_parents_.clear();
  std::ranges::set_difference(spec_->after, succeeded_parents_,
                              std::inserter(awaited_parents_, awaited_parents_.end()));
}

void JobLedger::index_home(std::int32_t index, bool present) {
  const Task& row = tasks_[static_cast<std::size_t>(index)];
  const auto set = [&](auto& entries, const auto& entry, const auto& key) {
    if (present) {
      entries.insert(entry);
    } else {
      entries.erase(key);
    }
  };
  if (spec_->kind == JobKind::daemon && row.home.empty()) {
    set(vacancies_, index, index);
  } else if (spec_->kind == JobKind::daemon) {
    set(tasks_by_home_, std::pair{row.home, index}, row.home);
  } else if (!row.home.empty() && index < size() && row.phase <= TaskPhase::backing_off) {
    set(away_, std::pair{row.left, index}, std::pair{row.left, index});
  }
}

void JobLedger::set_home(const HomeSet& set, EngineTime now) {
  if (spec_->kind == JobKind::daemon) {
    if (set.task == rows()) {
      ++counter(TaskPhase::waiting);  // The row that is about to be made.
    }
    Task& row = move_task(set.task, set.node.empty() ? TaskPhase::ended : TaskPhase::waiting, now);
    row.setbacks = row.failures = 0;
  }
  index_home(set.task, false);
  tasks_.at(static_cast<std::size_t>(set.task)).home = set.node;
  index_home(set.task, true);
  changed_rows_.push_back(set.task);
}

Task& JobLedger::move_task(std::int32_t index, TaskPhase phase, EngineTime now) {
  while (rows() <= index) {
    changed_rows_.push_back(rows());
    tasks_.emplace_back();
  }
  Task& row = tasks_[static_cast<std::size_t>(index)];
  index_home(index, false);
  const TaskPhase old = std::exchange(row.phase, phase);
  if (old == TaskPhase::backing_off) {
    timers_.erase({row.resume, {index, 0}});
  } else if (old == TaskPhase::running) {
    idle_since_ = now;
    row.left = row.home.empty() ? row.left : now;
  }
  index_home(index, true);
  if (old == TaskPhase::waiting || phase == TaskPhase::waiting) {
    changed_rows_.push_back(index);
  }
  if (index < size()) {
    --counter(old);
    ++counter(phase);
  }
  if (phase != TaskPhase::ended && std::exchange(row.failed, false) && index < size()) {
    --failed_;
  }
  return row;
}

void JobLedger::set_deadline(AttemptId id, std::optional<EngineTime> deadline) {
  if (const auto old = std::exchange(attempts_.at(id).deadline, deadline)) {
    timers_.erase({*old, id});
  }
  if (deadline) {
    timers_.emplace(*deadline, id);
  }
}

/// The task runs at this leg from now on.
void JobLedger::confirm(AttemptId leg, EngineTime now) {
  Attempt& attempt = attempts_.at(leg);
  attempt.since = task(leg.task).phase == TaskPhase::running ? attempt.since : now;
  Task& row = move_task(leg.task, TaskPhase::running, now);
  if (spec_->kind == JobKind::stateful) {
    row.home = attempt.node;
  }
  row.setbacks = 0;
  row.leg = leg.leg;
  attempt.move.reset();
  set_deadline(leg, std::nullopt);
}

void JobLedger::migrate(const Migrated& migrated, const std::string& cluster, EngineTime now) {
  const Move& move = *migrated.move;
  if (migrated.step == Step::precopy) {
    attempts_[move.target()] = {cluster, move.to.node, attempts_.at(move.source).job};
    attempts_.at(move.target()).since = attempts_.at(move.source).since;
    stuck_.erase(move.source);
  }
  Attempt& commanded = attempts_.at(move.leg_for(migrated.step));
  const bool repeat = commanded.move && commanded.step == migrated.step;
  commanded.move = migrated.move;
  commanded.step = migrated.step;
  commanded.sends = repeat ? commanded.sends + 1 : 1;
  commanded.message = migrated.message;
  set_deadline(move.leg_for(migrated.step), migrated.deadline);
  if (!repeat && migrated.step == Step::release) {
    confirm(move.target(), now);
  } else if (!repeat && migrated.step == Step::abort && attempts_.contains(move.source)) {
    ++attempts_.at(move.source).aborts;
  }
}

void JobLedger::back_off(const BackedOff& backed_off, EngineTime now) {
  last_refusal_ = task(backed_off.task).phase == TaskPhase::placing ? now : last_refusal_;
  Task& row = move_task(backed_off.task, TaskPhase::backing_off, now);
  ++row.setbacks;
  row.resume = backed_off.until;
  timers_.emplace(row.resume, AttemptId{backed_off.task, 0});
  last_setback_ = backed_off.message;
  std::erase(avoid_, backed_off.node);
  if (avoid_.size() == most_avoided_nodes) {
    avoid_.erase(avoid_.begin());
  }
  avoid_.push_back(backed_off.node);
}

void JobLedger::end_tasks(const TasksEnded& ended, EngineTime now) {
  const bool failed = !ended.error.empty();
  if (failed && first_error_.empty()) {
    first_error_ = ended.task ? fmt::format("task {}: {}", *ended.task, ended.error) : ended.error;
  }
  const std::int32_t before = count(TaskPhase::ended);
  if (ended.task) {
    move_task(*ended.task, TaskPhase::ended, now).failed = failed;
  } else {
    for (std::int32_t index = 0; index < rows(); ++index) {
      if (task(index).phase != TaskPhase::ended) {
        move_task(index, TaskPhase::ended, now).failed = failed;
      }
    }
    counter(TaskPhase::ended) += std::exchange(counter(TaskPhase::waiting), 0);
  }
  failed_ += failed ? count(TaskPhase::ended) - before : 0;
}

Task JobLedger::task(std::int32_t index) const {
  if (index < rows()) {
    return tasks_[static_cast<std::size_t>(index)];
  }
  return {.phase = outcome() ? TaskPhase::ended : TaskPhase::waiting};
}

std::int32_t JobLedger::count(TaskPhase phase) const {
  return counts_.at(static_cast<std::size_t>(phase));
}

std::optional<JobState> JobLedger::outcome() const {
  if (closed_ || count(TaskPhase::ended) < size() || spec_->kind == JobKind::daemon) {
    return closed_;
  }
  return failed_ > 0 ? JobState::failed : JobState::succeeded;
}

std::optional<JobLedger::Timer> JobLedger::first_timer() const {
  return timers_.empty() ? std::nullopt : std::optional{*timers_.begin()};
}

void JobLedger::reindex() {
  changed_rows_.clear();
  for (std::int32_t index = 0; index < rows(); ++index) {
    changed_rows_.push_back(index);
    Task& row = tasks_[static_cast<std::size_t>(index)];
    if (row.phase == TaskPhase::backing_off) {
      timers_.emplace(row.resume, AttemptId{index, 0});
    } else if (const Attempt* leg = lookup(attempts_, AttemptId{index, row.attempts, row.leg});
               leg != nullptr && row.phase == TaskPhase::running &&
               spec_->kind == JobKind::stateful) {
      row.home = leg->node;  // An older snapshot lacks it.
    }
    index_home(index, true);
  }
  list_parents();
  holdings_.clear();
  std::optional<AttemptId> counted;
  for (const auto& [id, attempt] : attempts_) {
    if (std::exchange(counted, id.at_leg(0)) != id.at_leg(0)) {
      hold(id, 1);
    }
    if (attempt.deadline) {
      timers_.emplace(*attempt.deadline, id);
    }
  }
}

}  // namespace weir
