// What Weir publishes: commands to nodes, statuses of jobs, rejects and pongs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "core/model/job.hpp"

namespace weir {

struct DecisionId {
  std::uint64_t tick = 0;
  std::uint32_t index = 0;

  auto operator<=>(const DecisionId&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, DecisionId id) {
    return Hash::combine(std::move(hash), id.tick, id.index);
  }
};

/// "17-0".
std::string to_text(DecisionId id);

struct Place {
  std::shared_ptr<const JobSpec> job;
  AttemptId attempt;
  std::string cluster;
  Placement placement;
  std::string message;  // For a task that uses links: their headroom, and what was passed over.
};

struct Release {
  JobKey job;
  AttemptId attempt;
  std::string node;
  ReleaseCause cause = ReleaseCause::cancelled;
  std::string message;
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

struct Decision {
  DecisionId id;  // A repeated command keeps its id, which then names an earlier tick.
  std::variant<Place, Release, Status, Reject, Pong> payload;
};

}  // namespace weir
