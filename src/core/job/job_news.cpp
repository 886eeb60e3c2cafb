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
  const bool wanted = match.kind == NodeMatch::Kind::wanted;
  if (ledger_.outcome() || wanted == (task != nullptr)) {
    return;
  }
  if (wanted) {
    if (const std::int32_t free = ledger_.first_vacancy(); free < limits::tasks_per_job) {
      emit(HomeSet{free, match.node});
    }
    return;
  }
  const std::int32_t leaving = *task;
  const auto live = live_attempt(leaving);
  if (live && match.kind == NodeMatch::Kind::removed) {
    emit(Freed{*live}, ledger_.attempts().at(*live).cluster);
  } else if (live) {
    stop_attempt(*live, {ReleaseCause::unmatched, match.why});
  }
  emit(HomeSet{leaving, {}});
}

}  // namespace weir
