// The part of a job that acts on what its nodes' reports have shown.
#include <fmt/format.h>

#include "core/job/job.hpp"

namespace weir {

/// An earlier input of this tick may have overtaken the finding.
void Job::take_finding(const Finding& finding) {
  const AttemptId id = finding.attempt;
  const std::optional<AttemptId> live = live_attempt(id.task);
  if (finding.kind == Finding::Kind::ended) {
    // What a migration has left behind says nothing of the task at its new place.
    const auto booked = ledger_.attempts().find(id);
    const bool here = booked != ledger_.attempts().end() && booked->second.node == finding.node;
    if (!ledger_.outcome() && id.task < ledger_.size() && (here || !live)) {
      finish_task(id.task, {finding.job, id.task, id.attempt, finding.error});
    }
    return;
  }
  if (live != id || migration_from(id) != nullptr) {
    return;
  }
  const bool running = ledger_.task(id.task).phase == TaskPhase::running;
  if (finding.kind == Finding::Kind::started && !running) {
    emit(Confirmed{id}, ledger_.attempts().at(id).cluster);
  } else if (finding.kind == Finding::Kind::vanished && running) {
    vanish(id, finding.node);
  }
}

/// Batch work may have been done, and runs again only by its `retries`. Other work is meant to go
/// on.
void Job::vanish(AttemptId id, const std::string& node) {
  const std::string what = "no longer lists it, and no finish came";
  const Attempt attempt = ledger_.attempts().at(id);
  emit(Freed{id}, attempt.cluster);
  if (!ledger_.spec()->restarts() && ledger_.task(id.task).failures >= ledger_.spec()->retries) {
    emit(TasksEnded{id.task, fmt::format("its result is unknown: node {} {}", node, what)});
  } else {
    try_again(id.task, attempt, what);
  }
}

}  // namespace weir
