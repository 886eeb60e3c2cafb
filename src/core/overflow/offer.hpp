// Whether the nodes of an overflow group would do for a job.
#pragma once

#include <cstdint>
#include "core/model/job.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// How many of the job's tasks one new node would hold. None if a rule closes it to the job.
std::int64_t tasks_per_rental(const Policy& policy, const OverflowGroup& group, const JobSpec& job);

}  // namespace weir
