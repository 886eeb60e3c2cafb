#include "core/job/status.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir {
namespace {

std::optional<JobStatus> final_status(const JobLedger& job, JobState outcome) {
  if (outcome == JobState::cancelled && !job.attempts().empty()) {
    return std::nullopt;
  }
  if (outcome == JobState::dropped) {
    return job.status();  // Set as it was dropped, with the reason why it had no place.
  }
  if (outcome != JobState::failed) {
    return JobStatus{outcome};
  }
  return JobStatus{
      outcome, Reason::task_failed,
      fmt::format("{} of {} tasks failed; {}", job.failed(), job.spec()->tasks, job.first_error())};
}

}  // namespace

std::int32_t needed_together(const JobLedger& job) {
  const std::int32_t served =
      job.count(TaskPhase::placing) + job.count(TaskPhase::running) + job.count(TaskPhase::ended);
  return std::max(job.spec()->min_tasks - served, 1);
}

bool queued(const JobLedger& job) {
  return job.count(TaskPhase::waiting) >= needed_together(job);
}

std::optional<JobStatus> status_of(const JobLedger& job, const std::optional<JobStatus>& verdict) {
  if (const auto outcome = job.outcome()) {
    return final_status(job, *outcome);
  }
  const JobState state = job.count(TaskPhase::running) > 0 ? JobState::running : JobState::waiting;
  const auto waiting = [&](Reason reason, TaskPhase phase, const std::string& why) {
    const std::int32_t tasks = job.spec()->tasks;
    return JobStatus{
        state, reason,
        tasks == 1 ? why : fmt::format("{} of {} tasks wait: {}", job.count(phase), tasks, why)};
  };
  if (queued(job)) {
    if (!verdict) {
      return std::nullopt;
    }
    return waiting(verdict->reason, TaskPhase::waiting, verdict->message);
  }
  if (job.count(TaskPhase::backing_off) > 0) {
    return waiting(Reason::backoff, TaskPhase::backing_off, job.last_setback());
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
