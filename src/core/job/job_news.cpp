// The part of a job that acts on what the fleet tells it of its parents and, as a daemon, of nodes.
#include <fmt/format.h>

#include <algorithm>

#include "core/job/job.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir {

void Job::hear_of_parent(const ParentEnded& ended) {
  if (ledger_.outcome() || !ledger_.awaited_parents().contains(ended.parent)) {
    return;
  }
  if (ended.outcome == JobState::succeeded) {
    emit(ParentSucceeded{ended.parent});
    return;
  }
  const std::string why = fmt::format("it comes after {}, which ended as {}", to_text(ended.parent),
                                      to_text(ended.outcome));
  stop_all({ReleaseCause::parent_failed, why});
  emit(JobClosed{JobState::failed});
  emit(StatusSet{{JobState::failed, Reason::parent_failed, why}});
}

/// A new node takes the number of a task whose node has gone, so that the numbers stay few.
void Job::follow_node(const NodeMatch& match) {
  const std::int32_t* task = lookup(ledger_.tasks_by_home(), match.node);
  if (ledger_.outcome() || match.wanted == (task != nullptr)) {
    return;
  }
  if (match.wanted) {
    if (const std::int32_t free = ledger_.first_vacancy(); free < limits::tasks_per_job) {
      emit(HomeSet{free, match.node});
    }
    return;
  }
  const std::int32_t leaving = *task;
  if (const auto live = live_attempt(leaving)) {
    stop_attempt(*live, {ReleaseCause::unmatched, "the node no longer matches the daemon"});
  }
  emit(HomeSet{leaving, {}});
}

}  // namespace weir
