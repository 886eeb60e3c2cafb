// What an audit finds, and the forms in which it is exported.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "core/model/decision.hpp"
#include "debug/tape.hpp"

namespace weir::audit {

/// One task's stay at one place.
struct Grant {
  std::shared_ptr<const JobSpec> job;  // As it was placed.
  AttemptId attempt;
  std::string cluster;
  Placement place;
  std::optional<DecisionId> decision;  // None if it is older than the snapshot that was read.
  std::optional<WallTime> from;        // Likewise.
  std::optional<WallTime> until;       // None if it outlasts the range.
  std::string basis;                   // "own", "lease NAME" or "rental REQUEST".
  std::vector<std::string> rules;      // That bound it when it was made.
  std::string why;
  std::string end;                  // A release's cause, or such as "ENDED" or "MIGRATED".
  std::vector<std::string> broken;  // The rules that it was found to break.
};

struct Violation {
  debug::TickStamp at;
  std::string rule;
  JobKey job;
  std::optional<std::int32_t> task;  // None for a request for a node.
  std::string node;                  // Or the request.
  std::optional<DecisionId> decision;
  std::string fault;
};

struct Verdict {
  debug::Span span;
  std::int64_t grants = 0;
  std::int64_t requests = 0;
  std::vector<std::string> rules;  // All that were in force at some time.
  std::int64_t broken = 0;
  std::vector<Violation> violations;  // The first ten thousand.
};

inline constexpr std::string_view grant_csv_header =
    "from,until,decision,job,run,task,attempt,pool,cluster,node,cards,resources,basis,rules,why,"
    "end,violates";
std::string grant_csv(const Grant& grant);
std::string grant_json(const Grant& grant);
/// An object with no line break.
std::string verdict_json(const Verdict& verdict);
std::string verdict_text(const Verdict& verdict);

}  // namespace weir::audit
