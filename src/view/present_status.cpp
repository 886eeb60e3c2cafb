#include "view/present_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "debug/wording.hpp"

namespace weir::view {
namespace {

/// It is cancelled, and has its status once its releases are acked.
bool is_ending(const JobLedger& job) {
  return job.outcome() && !job.attempts().empty() &&
         (!job.status() || job.status()->state <= JobState::running);
}

/// Whatever kept it waiting is over, and its last places are not yet acked.
bool awaits_acks(const JobLedger& job) {
  const Reason reason = job.status() ? job.status()->reason : Reason::none;
  return !job.outcome() && job.count(TaskPhase::placing) > 0 &&
         job.count(TaskPhase::waiting) + job.count(TaskPhase::backing_off) == 0 &&
         job.stuck().empty() && reason != Reason::starting && reason != Reason::upgrading &&
         reason != Reason::upgrade_stopped;
}

}  // namespace

StatusGist present_gist(const JobLedger& job) {
  const StatusGist published =
      job.status() ? StatusGist{job.status()->state, job.status()->reason} : StatusGist{};
  if (awaits_acks(job)) {
    return {published.state, Reason::starting};
  }
  return is_ending(job) ? StatusGist{published.state} : published;
}

JobStatus present_status(const JobLedger& job) {
  const auto [state, reason] = present_gist(job);
  if (is_ending(job)) {
    return {state, reason,
            fmt::format("it will be {} once {} acked, the first by node {}",
                        lower_case(to_text(job.outcome().value())),
                        job.attempts().size() == 1 ? "its release is" : "its releases are",
                        job.attempts().begin()->second.node)};
  }
  if (!awaits_acks(job)) {
    return job.status().value_or(JobStatus{});
  }
  const auto placing = std::ranges::find_if(job.attempts(), [&](const auto& entry) {
    return job.task(entry.first.task).phase == TaskPhase::placing && !entry.second.given_up();
  });
  return {state, reason,
          fmt::format("has placed {} that no executor has acked yet, the first on node {}",
                      debug::counted(job.count(TaskPhase::placing), "task"), placing->second.node)};
}

}  // namespace weir::view
