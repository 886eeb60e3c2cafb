// What Weir publishes: commands to nodes, statuses of jobs, rejects, notices and pongs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/model/job.hpp"
#include "core/model/overflow.hpp"

namespace weir {

struct DecisionId {
  std::uint64_t tick = 0;
  std::uint32_t index = 0;

  auto operator<=>(const DecisionId&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, DecisionId id) {
    return Hash::combine(std::move(hash), id.tick, id.index);
  }

  WEIR_FIELDS(tick, index)
};

/// "17-0".
std::string to_text(DecisionId id);

struct Place {
  std::shared_ptr<const JobSpec> job;
  AttemptId attempt;
  std::string cluster;
  Placement placement;
  std::string message;  // For a task that uses links: their headroom, and what was passed over.
  Peers peers;
};

struct Release {
  JobKey job;
  AttemptId attempt;
  std::string node;
  ReleaseCause cause = ReleaseCause::cancelled;
  std::string message;
  Duration grace{};  // For how long the task may run on, to save its work.
};

/// What stays the same through all steps of one migration.
struct Move {
  DecisionId id;  // That of its PRECOPY.
  AttemptId source;
  Placement from;
  Placement to;
  BitsPerSecond copy_rate;   // Booked for the copy until DUAL_WRITE; zero for a task on no link.
  std::int32_t aborted = 0;  // Earlier migrations from this source, each of which took a leg.
  std::int32_t futile = 0;   // Moves in a row that led here, and left the task in trouble.

  [[nodiscard]] AttemptId target() const { return source.at_leg(source.leg + aborted + 1); }
  /// The leg, and so the node, that has the step's duty.
  [[nodiscard]] AttemptId leg_for(Step step) const {
    return step == Step::release ? source : target();
  }
  [[nodiscard]] const std::string& node_for(Step step) const {
    return step == Step::release ? from.node : to.node;
  }

  WEIR_FIELDS(id, source, from, to, copy_rate, aborted, futile)
};

struct Migrate {
  std::shared_ptr<const JobSpec> job;  // With the resources that the attempt has booked.
  std::shared_ptr<const Move> move;
  Step step = Step::precopy;
  std::string cluster;
  std::string message;  // Why it moves, in PRECOPY; why it stops, in ABORT.
};

struct Status {
  JobKey job;
  JobStatus status;
};

struct Reject {
  std::string origin;  // "line 7", or "topic weir.events, partition 0, offset 12".
  JobKey job;          // Empty where unknown.
  std::string field;   // "submit.resources.memory".
  std::string message;
};

struct Pong {
  std::string text;
};

enum class NoticeKind : std::uint8_t {
  node_suspect,
  node_lost,
  node_returning,
  node_back,
  holding,
  hold_ended,
  reservations_shrunk,
  reservations_restored,
  pool_removed,
  reclaiming,
  overflow_short
};
inline constexpr NoticeKind last_notice_kind = NoticeKind::overflow_short;

std::string_view to_text(NoticeKind kind);

/// Something that an operator should know. It asks nothing of any node.
struct Notice {
  NoticeKind kind = NoticeKind::node_suspect;
  std::string node;  // Empty where it concerns the whole shard.
  std::string message;
};

/// Asks a node to slow a borrowed task down, or to stop doing so. It takes no ack.
struct Throttle {
  JobKey job;
  AttemptId attempt;
  std::string node;
  std::int32_t percent = 100;  // Of its CPU, its bandwidth and its share of a card.
  std::string message;
};

/// Asks a provider for one node, or gives one back.
struct Provision {
  std::string request;
  std::string group;
  std::optional<NodeTemplate> wanted;  // None where it is given back.
  std::string node;                    // That is given back, if it has registered.
  JobKey job;                          // That it is wanted for.
  std::string message;
};

struct Decision {
  DecisionId id;  // A repeated command keeps its id, which then names an earlier tick.
  std::variant<Place, Release, Status, Reject, Pong, Migrate, Notice, Throttle, Provision> payload;
};

}  // namespace weir
