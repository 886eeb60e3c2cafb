// The number of tasks that a service's load calls for.
#pragma once

#include <memory>
#include "core/forecast/tracker.hpp"
#include "core/model/job.hpp"

namespace weir {

/// Enough for the forecast's bound, and for the peak of the last five minutes.
std::int32_t tasks_for(const Scaling& scale, const Tracker& load);

/// The job, which has a `scale`, with as near to so many tasks as that allows.
std::shared_ptr<const JobSpec> with_tasks(JobSpec job, std::int32_t tasks);

}  // namespace weir
