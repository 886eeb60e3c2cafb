#include "core/job/status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/cluster/directory.hpp"
#include "core/placement/miss.hpp"

namespace weir {
namespace {

std::optional<JobStatus> final_status(const JobLedger& job, JobState outcome) {
  if (outcome == JobState::cancelled && !job.attempts().empty()) {
    return std::nullopt;
  }
  if (outcome == JobState::dropped || (job.status() && job.status()->state == outcome)) {
    return job.status();  // Set as it was closed, with the reason.
  }
  if (outcome != JobState::failed) {
    return JobStatus{outcome};
  }
  return JobStatus{
      outcome, Reason::task_failed,
      fmt::format("{} of {} tasks failed; {}", job.failed(), job.spec()->tasks, job.first_error())};
}

JobState state_of(const JobLedger& job) {
  return job.count(TaskPhase::running) > 0 ? JobState::running : JobState::waiting;
}

}  // namespace

std::int32_t served(const JobLedger& job) {
  return job.live() + job.count(TaskPhase::ended) - job.failed();
}

std::int32_t needed_together(const JobLedger& job) {
  return std::max(job.spec()->min_tasks - served(job), 1);
}

bool queued(const JobLedger& job) {
  return job.awaited_parents().empty() && job.count(TaskPhase::waiting) >= needed_together(job);
}

/// One task's verdict says nothing of others that have homes elsewhere.
bool unplaceable(const JobLedger& job) {
  const Reason reason = job.status() ? job.status()->reason : Reason::none;
  const bool alike = job.tasks_by_home().empty() && job.away().empty();
  return reason == Reason::not_reserved ||
         (alike && (reason == Reason::too_large || reason == Reason::no_match ||
                    reason == Reason::forbidden));
}

std::vector<std::string> anchors(const JobLedger& job) {
  std::vector<std::string> homes;
  if (job.live() == 0 && keeps_to_one_cluster(*job.spec())) {
    for (const auto& [left, task] : job.away()) {
      homes.push_back(job.task(task).home);
    }
  }
  return homes;
}

std::int64_t replacing(const JobLedger& job) {
  std::int64_t tasks = 0;
  for (const std::int32_t task : job.upgrade().batch) {
    const Task row = job.task(task);
    const auto last = job.attempts().find({task, row.attempts, row.leg});
    const bool owed = last != job.attempts().end() && last->second.releases == 1 &&
                      last->second.cause == ReleaseCause::upgraded;
    tasks += owed && row.phase == TaskPhase::waiting ? 1 : 0;
  }
  return tasks;
}

JobStatus stopped_status(const JobLedger& job) {
  const Upgrade& upgrade = job.upgrade();
  return {
      state_of(job), Reason::upgrade_stopped,
      fmt::format("the upgrade stopped after {}, and {}; {}", count_of(upgrade.failures, "failure"),
                  job.spec()->upgrade.auto_rollback ? "is rolled back"
                                                    : "waits for a `rollback` or a new `submit`",
                  upgrade.error)};
}

std::optional<JobStatus> status_of(const JobLedger& job, const std::optional<JobStatus>& verdict) {
  if (const auto outcome = job.outcome()) {
    return final_status(job, *outcome);
  }
  const JobState state = state_of(job);
  const auto waiting = [&](Reason reason, TaskPhase phase, const std::string& why) {
    const std::int32_t tasks =
        job.spec()->kind == JobKind::daemon ? job.size() - job.count(TaskPhase::ended) : job.size();
    return JobStatus{
        state, reason,
        tasks == 1
            ? why
            : fmt::format("{} of {} tasks wait: {}",
                          job.count(phase) +
                              (phase == TaskPhase::backing_off ? job.count(TaskPhase::waiting) : 0),
                          tasks, why)};
  };
  if (const auto& parents = job.awaited_parents(); !parents.empty()) {
    return JobStatus{
        state, Reason::dependency,
        fmt::format("comes after {}{}", to_text(*parents.begin()),
                    parents.size() > 1 ? fmt::format(" and {} more", parents.size() - 1) : "")};
  }
  if (job.upgrade().phase == UpgradePhase::stopped) {
    return stopped_status(job);
  }
  if (job.count(TaskPhase::ended) == job.size()) {
    return verdict;  // A daemon with no node.
  }
  if (queued(job) && replacing(job) == 0) {
    if (!verdict) {
      return std::nullopt;
    }
    return waiting(verdict->reason, TaskPhase::waiting, verdict->message);
  }
  if (job.count(TaskPhase::backing_off) > 0) {
    return waiting(Reason::backoff, TaskPhase::backing_off, job.last_setback());
  }
  if (job.upgrade().phase == UpgradePhase::rolling) {
    return JobStatus{
        state, Reason::upgrading,
        fmt::format("{} {} at a time", job.upgrade().rollback ? "rolls back" : "replaces",
                    count_of(std::max<std::int64_t>(std::ssize(job.upgrade().batch), 1), "task"))};
  }
  if (const auto& stuck = job.stuck(); !stuck.empty()) {
    const std::string& first = stuck.begin()->second;
    return JobStatus{state, Reason::congested,
                     stuck.size() == 1 ? first
                                       : fmt::format("{} tasks are outside their limits; {}",
                                                     stuck.size(), first)};
  }
  if (state == JobState::running) {
    return JobStatus{state};
  }
  return waiting(Reason::starting, TaskPhase::placing, "placed, and not yet confirmed by the node");
}

}  // namespace weir
