// What the fleet tells a job, and what the job answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/cluster/losses.hpp"
#include "core/job/ledger.hpp"
#include "core/model/tick.hpp"
#include "core/reconciliation/finding.hpp"

namespace weir {

/// A submit, finish, cancel or rollback.
struct JobEvent {
  const Event* event = nullptr;  // Owned by the tick.
  std::size_t index = 0;
  std::shared_ptr<const JobSpec> job;  // Of a submit, with its service class filled in.
};

/// An ack, with the command that it answers.
struct Answer {
  const Ack* ack = nullptr;  // Owned by the tick.
  AttemptId attempt;
  bool to_release = false;
  std::optional<Step> step;
};

/// A job in its `after` has ended.
struct ParentEnded {
  JobKey parent;
  JobState outcome = JobState::succeeded;
};

/// Whether a daemon is to have a task on the node.
struct NodeMatch {
  enum class Kind : std::uint8_t { wanted, unwanted, removed };

  std::string node;
  Kind kind = Kind::wanted;
  std::string why;  // Where it is unwanted.
};

/// A service's load calls for so many tasks.
struct Resize {
  std::int32_t tasks = 1;
};

/// An Effect is one that another has decided: a placement, the admission, or any on a restore.
using JobInput =
    std::variant<Effect, JobEvent, Answer, Loss, Finding, ParentEnded, NodeMatch, Resize>;

struct JobRequest {
  enum class Mode : std::uint8_t { live, restore, inspect, view };

  Context context;
  Mode mode = Mode::live;
  std::vector<JobInput> inputs;
  bool due = false;  // Its wake-up time has come.
  /// Why its waiting tasks found no place in this tick, if they were tried.
  std::optional<JobStatus> verdict;
  std::shared_ptr<JobLedger> image;  // Where set, the state to take and begin with.
};

/// What a job has to have placed.
struct Wants {
  std::shared_ptr<const JobSpec> job;
  /// Changes since the last reply: a task's next attempt, or attempt 0 if it no longer waits.
  std::vector<AttemptId> changes;
  /// Tasks from here to the job's size wait for their first attempt.
  std::int32_t first_untouched = 0;
  std::int32_t together = 1;  // How many must be placed at once to make up `min_tasks`.
  std::vector<std::string> avoid;
  std::string cluster;  // Where set, the only one that will do: its other tasks are there.
  std::map<std::int32_t, std::string> homes;  // Of those among `changes` that have one.
  std::vector<std::string> anchors;           // As in Order.
  bool gated = false;                         // Its parents have yet to succeed.
  bool held = false;                  // Whether room is held for it. The fleet fills this in.
  EngineTime since;                   // When it began to wait.
  std::optional<EngineTime> refused;  // When a node last refused it, or did not answer.
  std::int64_t replacing = 0;      // Tasks that an upgrade has released, and that are still booked.
  bool unplaceable = false;        // No room that others could give up would help it.
  std::optional<EngineTime> drop;  // When its `max_wait` ends.
  std::int64_t backing_off = 0;    // Tasks.
};

struct JobReply {
  std::vector<Effect> effects;
  std::vector<RefusedEvent> refused;
  std::optional<Wants> wants;  // None once it has an outcome.
  Holdings holdings;
  std::optional<EngineTime> wake;
  /// It refused all that it was sent. The journal lacks those events, so nothing may come of them.
  bool untouched = false;
  bool homeless = false;  // A daemon with no node: its status waits for a verdict.
  bool retired = false;
  std::string ledger;               // When inspected.
  const JobLedger* view = nullptr;  // When asked for.
};

/// For a submit of a run that has ended or is ending.
RefusedEvent refuse_ended_run(std::size_t index, const JobKey& job, JobState outcome);

}  // namespace weir
