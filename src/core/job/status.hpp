// A job's status, as a function of its ledger.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/job/ledger.hpp"

namespace weir {

/// The tasks that count towards `min_tasks`: those that are placed, or have succeeded.
std::int32_t served(const JobLedger& job);

/// How many waiting tasks must be placed at once to make up `min_tasks`; at least 1.
std::int32_t needed_together(const JobLedger& job);

/// Whether enough of its tasks wait for it to stand in the queue.
bool queued(const JobLedger& job);
/// Whether its waiting tasks have heard that no room which others could give up would help them.
bool unplaceable(const JobLedger& job);
/// As in Order.
std::vector<std::string> anchors(const JobLedger& job);

/// The tasks that an upgrade has released, that wait, and whose release is neither acked nor late.
std::int64_t replacing(const JobLedger& job);

/// For a job whose upgrade has stopped.
JobStatus stopped_status(const JobLedger& job);

/// None where that cannot be told yet: a queued job's status waits for `verdict`, the reason why
/// its tasks found no place, and a cancelled job's for the acks of its releases.
std::optional<JobStatus> status_of(const JobLedger& job, const std::optional<JobStatus>& verdict);

}  // namespace weir
