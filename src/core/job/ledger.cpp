#include "core/job/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/model/dump.hpp"
#include "core/model/overloaded.hpp"

namespace weir {
namespace {

constexpr std::size_t most_avoided_nodes = 32;

}  // namespace

void JobLedger::apply(const Effect& effect, EngineTime now) {
  std::visit(
      Overloaded{
          [&](const JobSet& set) { set_spec(set.job, now); },
          [&](const Placed& placed) {
            Task& row = move_task(placed.attempt.task, TaskPhase::placing, now);
            row.attempts = placed.attempt.attempt;
            row.leg = 0;
            attempts_[placed.attempt] = {effect.cluster, placed.placement.node, placed.job};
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
          [&](const StatusSet& set) { status_ = set.status; },
          [&](const JobRetired&) { retired_ = true; },
          [](const auto&) {},
      },
      effect.change);
}

void JobLedger::set_spec(const std::shared_ptr<const JobSpec>& spec, EngineTime now) {
  if (!spec_) {
    idle_since_ = now;
  }
  spec_ = spec;
  counts_ = {};
  failed_ = 0;
  for (std::int32_t index = 0; index < rows(); ++index) {
    changed_rows_.push_back(index);
    if (index < spec->tasks) {
      ++counter(task(index).phase);
      failed_ += task(index).failed ? 1 : 0;
    }
  }
  counter(TaskPhase::waiting) += std::max(spec->tasks - rows(), 0);
}

Task& JobLedger::move_task(std::int32_t index, TaskPhase phase, EngineTime now) {
  while (rows() <= index) {
    changed_rows_.push_back(rows());
    tasks_.emplace_back();
  }
  Task& row = tasks_[static_cast<std::size_t>(index)];
  const TaskPhase old = std::exchange(row.phase, phase);
  if (old == TaskPhase::backing_off) {
    timers_.erase({row.resume, {index, 0}});
  } else if (old == TaskPhase::running) {
    idle_since_ = now;
  }
  if (old == TaskPhase::waiting || phase == TaskPhase::waiting) {
    changed_rows_.push_back(index);
  }
  if (index < spec_->tasks) {
    --counter(old);
    ++counter(phase);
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
  Task& row = move_task(leg.task, TaskPhase::running, now);
  row.setbacks = 0;
  row.leg = leg.leg;
  attempts_.at(leg).move.reset();
  set_deadline(leg, std::nullopt);
}

void JobLedger::migrate(const Migrated& migrated, const std::string& cluster, EngineTime now) {
  const Move& move = *migrated.move;
  if (migrated.step == Step::precopy) {
    attempts_[move.target()] = {cluster, move.to.node, attempts_.at(move.source).job};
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
  if (closed_ || count(TaskPhase::ended) < spec_->tasks) {
    return closed_;
  }
  return failed_ > 0 ? JobState::failed : JobState::succeeded;
}

std::optional<JobLedger::Timer> JobLedger::first_timer() const {
  return timers_.empty() ? std::nullopt : std::optional{*timers_.begin()};
}

std::string JobLedger::describe() const {
  const std::optional<JobState> ending = outcome();
  std::string text = fmt::format(
      "job {} outcome={} counts={} failed={} idle_since={} avoid={} setback={} error={}\n",
      dump(*spec_), ending ? to_text(*ending) : "none", fmt::join(counts_, ","), failed_,
      dump(idle_since_), fmt::join(avoid_, ","), dump(last_setback_), dump(first_error_));
  if (status_) {
    text += fmt::format("  status {} {} {}\n", to_text(status_->state), to_text(status_->reason),
                        dump(status_->message));
  }
  for (std::int32_t index = 0; index < rows(); ++index) {
    const Task row = task(index);
    text += fmt::format("  task {} phase={} failed={} attempts={} setbacks={} leg={} resume={}\n",
                        index, static_cast<int>(row.phase), row.failed, row.attempts, row.setbacks,
                        row.leg, dump(row.resume));
  }
  for (const auto& [id, attempt] : attempts_) {
    text += fmt::format("  attempt {} cluster={} node={} deadline={} releases={} {} {}\n", dump(id),
                        dump(attempt.cluster), dump(attempt.node),
                        attempt.deadline ? dump(*attempt.deadline) : "none", attempt.releases,
                        attempt.releases > 0 ? to_text(attempt.cause) : "", dump(attempt.message));
    if (const Move* move = attempt.move.get()) {
      text += fmt::format("    migration {} {} sends={} from {} to {} copy={}\n", to_text(move->id),
                          to_text(attempt.step), attempt.sends, dump(move->from), dump(move->to),
                          move->copy_rate.count);
    }
    text += fmt::format("    aborts={} stuck={}\n", attempt.aborts,
                        stuck_.contains(id) ? dump(stuck_.at(id)) : "no");
  }
  return text;
}

void JobLedger::reindex() {
  changed_rows_.clear();
  for (std::int32_t index = 0; index < rows(); ++index) {
    changed_rows_.push_back(index);
    if (const Task row = task(index); row.phase == TaskPhase::backing_off) {
      timers_.emplace(row.resume, AttemptId{index, 0});
    }
  }
  for (const auto& [id, attempt] : attempts_) {
    if (attempt.deadline) {
      timers_.emplace(*attempt.deadline, id);
    }
  }
}

std::string_view to_text(TaskPhase phase) {
  constexpr auto names =
      std::to_array<std::string_view>({"waiting", "backing_off", "placing", "running", "ended"});
  return names.at(static_cast<std::size_t>(phase));
}

}  // namespace weir
