// Effects: the only way in which the ledger changes, live and on restore.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/model/decision.hpp"
#include "core/model/job.hpp"
#include "core/model/lease.hpp"
#include "core/model/overflow.hpp"
#include "core/model/prices.hpp"
#include "core/model/tariff.hpp"
#include "core/model/topology.hpp"

namespace weir {

struct NodeSet {
  std::shared_ptr<const NodeSpec> node;
};

struct NodeRemoved {
  std::string name;
};

struct LinkSet {
  SharedLinkSpec link;
};

struct LinkRemoved {
  std::string name;
};

enum class Part : std::uint8_t { node, link, card };

struct HealthSet {
  std::string node;  // Empty for a shared link.
  Part part = Part::node;
  std::string name;  // Of the link or the card.
  bool healthy = true;
};

/// Marks where among its effects a tick's clusters took in its samples and looked for trouble, so
/// that a restore can do the same.
struct SamplesObserved {};

/// A job is admitted or updated.
struct JobSet {
  std::shared_ptr<const JobSpec> job;
};

/// An attempt is booked, and its `place` is sent.
struct Placed {
  AttemptId attempt;
  Placement placement;
  EngineTime deadline;
  std::string message;
  /// The job as its latest JobSet left it. The journal leaves it out; a restore fills it in.
  std::shared_ptr<const JobSpec> job;
  Peers peers;
  bool deferred = false;  // Its job has waited for a better hour.
};

/// The `place` was acked.
struct Confirmed {
  AttemptId attempt;
};

/// The node is still working on the attempt's command.
struct Extended {
  AttemptId attempt;
  EngineTime deadline;
};

/// A `release` is sent, or sent again. The booking stands until it is Freed.
struct Withdrawn {
  AttemptId attempt;
  std::string node;
  ReleaseCause cause = ReleaseCause::cancelled;
  std::string message;
  EngineTime deadline;
  Duration grace{};
};

/// An attempt's booking ends.
struct Freed {
  AttemptId attempt;
};

/// A task whose attempt was refused or timed out pauses before its next one.
struct BackedOff {
  std::int32_t task = 0;
  EngineTime until;
  std::string node;  // To be avoided where there is a choice.
  std::string message;
};

/// A task waits for a place again.
struct Requeued {
  std::int32_t task = 0;
};

/// One task has ended, or all that had not.
struct TasksEnded {
  std::optional<std::int32_t> task;
  std::string error;
};

/// A job wants no more places: it is cancelled or dropped.
struct JobClosed {
  JobState outcome = JobState::cancelled;
};

struct StatusSet {
  JobStatus status;
};

/// An ended job holds nothing any more. Only its name and outcome are kept.
struct JobRetired {
  JobState outcome = JobState::succeeded;
};

/// The runs that ended first are forgotten, and may be submitted again.
struct RunsForgotten {
  std::int64_t count = 0;
};

struct Pinged {
  std::string text;
};

/// A step of a migration is sent, or sent again. PRECOPY books the target, and RELEASE makes it the
/// task's place. The place that is given up stays booked until it is Freed.
struct Migrated {
  std::shared_ptr<const Move> move;
  Step step = Step::precopy;
  EngineTime deadline;
  EngineTime next_move;  // Of RELEASE and ABORT: when the task may move again.
  std::string message;
  /// The job as it was placed, for the decision. The journal leaves it out.
  std::shared_ptr<const JobSpec> job;
};

/// A running task is outside its limits and cannot move; or, with no message, no longer so.
struct Stuck {
  AttemptId attempt;
  std::string message;
};

/// A task has shown itself bursty, and this much is kept free beside its bandwidth.
struct MarkedBursty {
  AttemptId attempt;
  BitsPerSecond room;
};

struct CordonSet {
  std::string node;
  std::string card;  // Empty for the whole node.
  bool cordoned = true;
};

struct MigrationPaused {
  bool paused = true;
};

/// An update has changed whether the job's tasks may move, and this one is placed already.
struct MigratableSet {
  AttemptId attempt;
  bool migratable = false;
};

/// A node changes its liveness, and a notice is sent. The bookings of a lost node end.
struct LivenessSet {
  std::string node;
  Liveness liveness = Liveness::alive;
  std::string message;
};

/// So many nodes are silent that none is declared lost; or no longer. A notice is sent.
struct HoldSet {
  bool holding = true;
  std::string message;
};

/// A `release` is sent for an attempt that has no booking on the node. No ack is awaited.
struct StrayReleased {
  AttemptId attempt;
  std::string node;
  std::string message;
};

/// Room is held for a job in place of what was held for it before, if anything.
struct RoomHeld {
  Hold hold;
  std::shared_ptr<const JobSpec> job;  // As in Placed.
};

/// A task's attempt has ended, and it will be tried again.
struct TaskFailed {
  std::int32_t task = 0;
  std::int32_t failures = 0;  // That count against it now.
};

/// A daemon's task is given a node, and waits for it. With no node, the task of a daemon ends, and
/// a stateful task may go anywhere.
struct HomeSet {
  std::int32_t task = 0;
  std::string node;
};

struct UpgradeSet {
  Upgrade upgrade;
};

/// A job in this one's `after` has succeeded.
struct ParentSucceeded {
  JobKey parent;
};

/// A notice about the pools is sent.
struct PoolsNoticed {
  NoticeKind kind = NoticeKind::reservations_shrunk;
  std::string subject;  // The resource, or the path of the pool that was removed.
  std::string message;
};

/// A cluster has learnt anew from the arrivals. Its later placements go by this list.
struct Repriced {
  std::shared_ptr<const PriceList> prices;
};

/// What a node lends from now on. With a message, a notice is sent.
struct LoanSet {
  std::string node;
  std::optional<Loan> loan;  // None where its cluster no longer has a lease.
  std::string message;
};

/// A `throttle` is sent.
struct Throttled {
  AttemptId attempt;
  std::string node;
  std::int32_t percent = 100;
  std::string message;
};

struct TariffSet {
  std::string cluster;
  Tariff tariff;
  WallTime at;
};

struct LoadSeen {
  JobKey job;
  double value = 0;
  WallTime at;
};

/// A `provision` is sent for a new node.
struct NodeRequested {
  Rental rental;
  NodeTemplate wanted;
  JobKey job;
  std::string message;
};

/// With a message, a `provision` is sent that gives the node back.
struct RentalSet {
  Rental rental;
  std::string message;
};

/// A group's budget or its `max_nodes` holds a request back, and a notice is sent; or, with no
/// message, no longer.
struct OverflowShort {
  std::string group;
  std::string message;
};

using Change =
    std::variant<NodeSet, NodeRemoved, LinkSet, LinkRemoved, HealthSet, SamplesObserved, JobSet,
                 Placed, Confirmed, Extended, Withdrawn, Freed, BackedOff, Requeued, TasksEnded,
                 JobClosed, StatusSet, JobRetired, RunsForgotten, Pinged, Migrated, Stuck,
                 MarkedBursty, CordonSet, MigrationPaused, MigratableSet, LivenessSet, HoldSet,
                 StrayReleased, RoomHeld, TaskFailed, HomeSet, UpgradeSet, ParentSucceeded,
                 PoolsNoticed, Repriced, LoanSet, Throttled, TariffSet, LoadSeen, NodeRequested,
                 RentalSet, OverflowShort>;

struct Effect {
  JobKey job;           // The job that applies it; empty for none.
  std::string cluster;  // The cluster that applies it; empty for none.
  Change change;
  std::optional<DecisionId> decision;  // The id under which it was published, if it was.
};

}  // namespace weir
