// Counts over a whole shard, for the overview and the metrics. Each costs the size of what it
// counts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "view/board.hpp"
#include "view/node_facts.hpp"
#include "view/present_status.hpp"

namespace weir::view {

inline constexpr std::size_t reason_count = static_cast<std::size_t>(last_reason) + 1;

/// When it began to wait or, if it does not, when its oldest attempt began.
EngineTime status_since(const JobLedger& job);

struct JobCensus {
  std::int64_t running = 0;
  std::array<std::int64_t, reason_count> waiting{};  // By reason.
  std::int64_t running_tasks = 0;
  std::int64_t starting_tasks = 0;
  std::int64_t waiting_tasks = 0;
  Duration longest_wait{};
};

/// Of the jobs within a pool.
JobCensus count_jobs(Board& board, const std::string& scope);

struct FleetCensus {
  std::array<std::int64_t, standing_names.size()> nodes{};
  std::array<std::int64_t, condition_names.size()> links{};
  Accelerators accelerators;
};

FleetCensus count_fleet(Board& board);

/// In the units of Amounts.
struct PoolFigures {
  double used = 0;
  double waiting = 0;
  // Of a pool that is configured, or implied by one that is.
  std::optional<double> reservation;
  std::optional<double> limit;
  std::optional<double> entitlement;
};

/// With all that is beneath it.
struct PoolUse {
  bool configured = false;
  std::int64_t running_jobs = 0;
  std::int64_t waiting_jobs = 0;
  std::map<std::string, PoolFigures, std::less<>> resources;
};

/// By path, the root as "/": those that are configured, and those that live jobs name.
std::map<std::string, PoolUse> count_pools(Board& board);

}  // namespace weir::view
