// The jobs that stand for an instance list: one for each shape, with a task for each instance.
#pragma once

#include <vector>

#include "core/model/job.hpp"
#include "sim/sharing/instances.hpp"
#include "sim/trace.hpp"

namespace weir::sharing {

/// By shape, and named by its index. The run and the number of tasks are left to fill in.
std::vector<JobSpec> jobs_for(const InstanceList& list, const TraceNodes& nodes);

}  // namespace weir::sharing
