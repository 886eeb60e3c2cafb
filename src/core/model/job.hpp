// Jobs, their tasks and the places that tasks are given.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/resources.hpp"

namespace weir {

struct JobKey {
  std::string name;
  std::string run;

  auto operator<=>(const JobKey&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const JobKey& key) {
    return Hash::combine(std::move(hash), key.name, key.run);
  }

  WEIR_FIELDS(name, run)
};

/// "job 'train'" or "run 'monday' of job 'train'".
std::string to_text(const JobKey& key);

enum class JobKind : std::uint8_t { batch, service, stateful, daemon };

std::string_view to_text(JobKind kind);

/// How work that is not `batch` moves to a changed description of its tasks.
struct UpgradePlan {
  std::int32_t batch = 1;                         // Tasks replaced at once; at least 1.
  Duration min_ready = std::chrono::seconds{10};  // A batch runs for so long before the next.
  std::int32_t max_failures = 0;                  // One more stops the upgrade.
  bool auto_rollback = false;

  bool operator==(const UpgradePlan&) const = default;

  WEIR_FIELDS(batch, min_ready, max_failures, auto_rollback)
};

/// The number of a service's tasks follows its load.
struct Scaling {
  double per_task = 1;     // The load that one task carries. Above zero.
  std::int32_t least = 1;  // At least `min_tasks`.
  std::int32_t most = 1;
  bool operator==(const Scaling&) const = default;
  WEIR_FIELDS(per_task, least, most)
};

/// Where a job's one task runs already. It is booked there whether or not it fits.
struct Adoption {
  std::string node;
  std::vector<std::string> cards;  // Sorted and unique. Weir picks those that are not named.
  bool foreign = false;            // It is another scheduler's, and Weir never releases it.

  bool operator==(const Adoption&) const = default;

  WEIR_FIELDS(node, cards, foreign)
};

struct JobSpec {
  JobKey key;
  JobKind kind = JobKind::batch;
  std::string pool;
  std::int32_t priority = 0;
  std::int32_t tasks = 1;
  std::int32_t min_tasks = 1;  // From 1 to `tasks`.
  Demand demand;
  bool preemptible = true;
  bool migratable = false;
  std::optional<Duration> max_wait;
  std::optional<Duration> duration;
  std::optional<WallTime> deadline;
  std::string spec;  // Passed through to the executor.
  /// Admission fills in from this class what the submit left out.
  std::string service_class;
  bool priority_given = false;  // Set only beside a service class, whose priority it overrides.
  Labels labels;                // What the affinities of jobs select by.
  Layout layout;
  std::int32_t retries = 0;   // For each task of a `batch` job.
  std::vector<JobKey> after;  // Sorted and unique. They must succeed before it starts.
  UpgradePlan upgrade;

  std::optional<Scaling> scale;
  std::string cluster;  // Where set, the only one that will do.
  /// Something else replaces its tasks, and judges their nodes. A task that has run is not placed
  /// again, nor released for a change to its node.
  bool supervised = false;
  bool preempts = true;
  std::optional<Adoption> adopt;  // Only if it is supervised.

  bool operator==(const JobSpec&) const = default;

  [[nodiscard]] bool is_foreign() const { return adopt && adopt->foreign; }
  /// Whether a task whose attempt has ended by itself always starts again.
  [[nodiscard]] bool restarts() const { return kind != JobKind::batch && !supervised; }

  WEIR_FIELDS(key, kind, pool, priority, tasks, min_tasks, demand, preemptible, migratable,
              max_wait, duration, deadline, spec, service_class, priority_given, labels, layout,
              retries, after, upgrade, scale, cluster, supervised, preempts, adopt)
};

/// One try at running one task of a job. Tasks count from 0, attempts from 1.
struct AttemptId {
  std::int32_t task = 0;
  std::int32_t attempt = 0;
  /// Which of the attempt's places: 0 is the first, and each migration's target has a higher one
  /// than any that is still booked. Executors never see it.
  std::int32_t leg = 0;

  auto operator<=>(const AttemptId&) const = default;
  [[nodiscard]] AttemptId at_leg(std::int32_t other) const { return {task, attempt, other}; }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, AttemptId id) {
    return Hash::combine(std::move(hash), id.task, id.attempt, id.leg);
  }

  WEIR_FIELDS(task, attempt, leg)
};

struct CardGrant {
  std::string name;
  std::string uuid;
  Milli share;
  Bytes memory;
  std::int64_t queues = 0;

  bool operator==(const CardGrant&) const = default;

  WEIR_FIELDS(name, uuid, share, memory, queues)
};

struct LinkName {
  std::string name;
  bool shared = false;

  auto operator<=>(const LinkName&) const = default;

  WEIR_FIELDS(name, shared)
};

using Path = std::vector<LinkName>;

struct Placement {
  std::string node;
  std::vector<CardGrant> cards;
  /// Distinct paths. Bandwidth is booked once on each link that any of them holds.
  std::vector<Path> paths;

  bool operator==(const Placement&) const = default;

  /// The distinct links of all paths, in the order in which they first appear.
  [[nodiscard]] Path links() const;

  WEIR_FIELDS(node, cards, paths)
};

/// A member of a gang, and where it is.
struct Peer {
  std::int32_t task = 0;
  std::string node;

  bool operator==(const Peer&) const = default;
};

/// By task; null outside a gang. The places of one grant share one list.
using Peers = std::shared_ptr<const std::vector<Peer>>;

/// One booking of some job.
struct Occupant {
  JobKey job;
  AttemptId attempt;

  bool operator==(const Occupant&) const = default;

  WEIR_FIELDS(job, attempt)
};

enum class HoldKind : std::uint8_t {
  waiting,   // For a job that has waited long, until the tasks in its way end by themselves.
  pending,   // Until the tasks in its way have had their `min_runtime`.
  evicting,  // The tasks in its way are being released.
  moving,    // They are migrating.
  deferred   // The room is free, and the job waits for a better hour.
};

/// Room that is kept for a job's waiting tasks while it comes free.
struct Hold {
  HoldKind kind = HoldKind::waiting;
  std::vector<Placement> places;  // None where the hold has ended.
  std::vector<Occupant> awaited;  // The bookings that have to end first.
  EngineTime start;               // When the room was expected to be free.
  EngineTime review;              // When it is planned anew.
  std::string message;

  bool operator==(const Hold&) const = default;

  WEIR_FIELDS(kind, places, awaited, start, review, message)
};

enum class UpgradePhase : std::uint8_t { none, rolling, stopped };

/// How far a rolling upgrade has got.
struct Upgrade {
  UpgradePhase phase = UpgradePhase::none;
  bool rollback = false;
  std::vector<std::int32_t> batch;  // The tasks that are being replaced.
  std::int32_t failures = 0;
  std::string error;  // The last failure.

  bool operator==(const Upgrade&) const = default;

  WEIR_FIELDS(phase, rollback, batch, failures, error)
};

enum class JobState : std::uint8_t { waiting, running, succeeded, failed, cancelled, dropped };

enum class Reason : std::uint8_t {
  none,
  no_nodes,       // No node is registered.
  no_match,       // No node has the labels, the models, the kind of card or the named resource.
  too_large,      // It would not fit even on an empty node.
  no_fit,         // There is no room now.
  congested,      // Links lack headroom or exceed its limits; of a running job, and it cannot move.
  stale,          // There is room, but a link has stopped reporting.
  unhealthy,      // What it needs is reported unhealthy, or its path names an unregistered link.
  backoff,        // An attempt was refused or timed out; the next one comes after a pause.
  starting,       // It is placed, and the executor is still working on it.
  task_failed,    // A `finish` reported an error.
  cordoned,       // What it needs is being drained.
  node_silent,    // The node that it needs has stopped reporting, or is not yet taken back.
  over_limit,     // Its pool, or one above it, would pass a limit.
  not_reserved,   // It cannot be preempted, and would pass a reservation.
  constrained,    // There is room, but not where its layout or its home allows.
  holding,        // Room is held for it, and tasks that are in the way still run.
  preempting,     // Room is held for it, and tasks that are in the way are being released.
  dependency,     // A job in its `after` has yet to succeed.
  parent_failed,  // A job in its `after` ended in another way.
  upgrading,
  upgrade_stopped,
  forbidden,  // A rule closes every node that would suit it.
  not_lent,   // There is room, but no lease lends it.
  deferred    // It waits for a cleaner or cheaper hour.
};
inline constexpr Reason last_reason = Reason::deferred;

enum class ReleaseCause : std::uint8_t {
  cancelled,
  finished,   // A `finish` overtook the `place`.
  timed_out,  // The `place` was not acked in time.
  resized,    // An update left the job fewer tasks.
  node_unhealthy,
  card_lost,
  link_lost,
  capacity_reduced,
  drained,           // Its node or card is being drained, and it could not be moved.
  migration_failed,  // One end of a migration was lost during the cutover.
  stray,             // It has no booking there: the node reports it, or is lost.
  preempted,
  gang_broken,  // Its gang has fewer than `min_tasks` left.
  upgraded,
  unmatched,  // Its node has a taint that evicts it, or no longer matches its daemon.
  parent_failed,
  reclaimed,  // The owner of its node needs the room, or the lease has closed.
  forbidden   // A rule no longer permits its place.
};
inline constexpr ReleaseCause last_release_cause = ReleaseCause::forbidden;

/// The commands of a migration. All go to the target's node, but `release` to the source's.
enum class Step : std::uint8_t { precopy, sync, dual_write, cutover, release, abort };

/// In capitals, as the schemas spell them: "WAITING", "NO_FIT", "CARD_LOST".
std::string_view to_text(JobState state);
std::string_view to_text(Reason reason);
std::string_view to_text(ReleaseCause cause);
std::string_view to_text(Step step);

struct JobStatus {
  JobState state = JobState::waiting;
  Reason reason = Reason::none;
  std::string message;

  bool operator==(const JobStatus&) const = default;

  WEIR_FIELDS(state, reason, message)
};

}  // namespace weir
