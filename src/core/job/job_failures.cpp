// The part of a job that decides what follows when a task ends, and what that means for a gang.
#include <fmt/format.h>

#include <algorithm>

#include "core/job/job.hpp"
#include "core/job/pauses.hpp"
#include "core/job/status.hpp"
#include "core/rules/conditions.hpp"

namespace weir {

void Job::finish(const Finish& finish, std::size_t index) {
  if (ledger_.outcome()) {
    return;
  }
  const JobSpec& job = *ledger_.spec();
  const bool may_go_on = !finish.error.empty() && (job.restarts() || job.retries > 0);
  if (!finish.task && (finish.attempt || may_go_on)) {
    for (std::int32_t task = 0; task < std::min(ledger_.rows(), ledger_.size()); ++task) {
      finish_task(task, finish);
    }
  } else if (!finish.task) {
    for (std::int32_t task = 0; task < ledger_.rows(); ++task) {
      if (const auto live = live_attempt(task)) {
        end_attempt(*live);
      }
    }
    emit(TasksEnded{std::nullopt, finish.error});
    if (job.kind == JobKind::daemon) {
      emit(JobClosed{JobState::succeeded});
    }
  } else if (*finish.task < ledger_.size()) {
    finish_task(*finish.task, finish);
  } else if (*finish.task >= ledger_.rows()) {
    reply_.refused.push_back(
        {index, job.key, "finish.task",
         fmt::format("{} has no task {}: {}", to_text(job.key), *finish.task,
                     ledger_.size() > 0 ? fmt::format("its tasks are 0 to {}", ledger_.size() - 1)
                                        : "it has none")});
  }
}

void Job::finish_task(std::int32_t index, const Finish& finish) {
  const Task task = ledger_.task(index);
  if (task.phase == TaskPhase::ended || finish.attempt.value_or(task.attempts) != task.attempts) {
    return;
  }
  const bool batch = !ledger_.spec()->restarts();
  if (const auto live = live_attempt(index)) {
    const Attempt attempt = booked_leg(*live);
    end_attempt(*live);
    if (!batch || (!finish.error.empty() && task.failures < ledger_.spec()->retries)) {
      try_again(index, attempt,
                finish.error.empty() ? "reports that it has ended" : "reports: " + finish.error);
      return;
    }
  } else if (!batch || (task.attempts > 0 && !finish.error.empty())) {
    // An attempt that Weir had given up on can still succeed. If it fails, that is no news.
    return;
  }
  emit(TasksEnded{index, finish.error});
}

/// Work that is meant to go on starts with a short pause again once it has run for a long one.
void Job::try_again(std::int32_t task, const Attempt& attempt, const std::string& why) {
  const bool settled =
      ledger_.spec()->kind != JobKind::batch &&
      context_->now.engine - attempt.since >= context_->policy->placement.max_backoff;
  const std::int32_t earlier = settled ? 0 : ledger_.task(task).failures;
  emit(TaskFailed{task, earlier + 1});
  back_off(task, attempt, earlier, why);
}

void Job::back_off(std::int32_t task, const Attempt& attempt, std::int32_t earlier,
                   const std::string& why) {
  const PlacementPolicy& policy = context_->policy->placement;
  Duration pause = doubled(policy.backoff, earlier, policy.max_backoff);
  if (context_->policy->leases_out(attempt.cluster)) {
    pause =
        std::min(pause, pause_for_rental(*context_->policy, *ledger_.spec(), context_->now.wall));
  }
  emit(BackedOff{
      task, context_->now.engine + pause, attempt.node,
      fmt::format("the next attempt is in {}; node {} {}", to_text(pause), attempt.node, why)});
  count_against_upgrade(*attempt.job, fmt::format("task {}: node {} {}", task, attempt.node, why));
}

void Job::requeue(std::int32_t task, const std::string& why) {
  if (ledger_.spec()->supervised && ledger_.task(task).phase == TaskPhase::running) {
    emit(TasksEnded{task, "it lost its place: " + why});
  } else {
    emit(Requeued{task});
  }
}

/// Its supervisor replaces a member that ends. But Weir leaves no gang in part by its own doing.
void Job::mend_supervised_gang() {
  const JobSpec& job = *ledger_.spec();
  const bool unplaced =
      ledger_.count(TaskPhase::waiting) + ledger_.count(TaskPhase::backing_off) > 0;
  if ((!evicted_ && !unplaced) || served(ledger_) >= job.min_tasks) {
    return;
  }
  const Why why =
      evicted_ && !unplaced
          ? Why{evicted_->cause, "its gang goes whole, as " + evicted_->message, evicted_->grace}
          : Why{ReleaseCause::gang_broken,
                fmt::format("its gang has {} of the {} tasks that it needs", served(ledger_),
                            job.min_tasks)};
  stop_all(why);
  emit(JobClosed{JobState::failed});
}

/// No gang runs in part. It starts again whole, or fails if it never can.
void Job::mend_gang() {
  const JobSpec& job = *ledger_.spec();
  if (job.min_tasks == 1 || ledger_.outcome()) {
    return;
  }
  if (job.supervised && ledger_.count(TaskPhase::running) + ledger_.count(TaskPhase::ended) > 0) {
    mend_supervised_gang();
  } else if (ledger_.size() - ledger_.failed() < job.min_tasks) {
    stop_all({ReleaseCause::gang_broken, fmt::format("its gang can no longer have {} tasks; {}",
                                                     job.min_tasks, ledger_.first_error())});
    emit(JobClosed{JobState::failed});
  } else if (served(ledger_) < job.min_tasks && ledger_.live() > 0) {
    Why why{ReleaseCause::gang_broken,
            fmt::format("its gang has {} of the {} tasks that it needs, and starts again whole",
                        served(ledger_), job.min_tasks)};
    if (evicted_) {
      why = {evicted_->cause, fmt::format("its gang goes whole, as {}", evicted_->message),
             evicted_->grace};
    }
    for (std::int32_t task = 0; task < ledger_.rows(); ++task) {
      restart(task, why);
    }
  }
}

}  // namespace weir
