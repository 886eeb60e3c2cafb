#include "core/job/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace weir {

std::int32_t tasks_for(const Scaling& scale, const Tracker& load) {
  // A load that just fills its tasks must not get one more by a rounding error.
  constexpr double rounding = 1e-6;
  const double expected = std::max(load.peak(std::chrono::minutes{5}), load.ahead());
  return static_cast<std::int32_t>(std::clamp<double>(
      std::ceil((expected / scale.per_task) - rounding), scale.least, scale.most));
}

std::shared_ptr<const JobSpec> with_tasks(JobSpec job, std::int32_t tasks) {
  job.tasks = std::clamp(tasks, job.scale.value().least, job.scale.value().most);
  return std::make_shared<const JobSpec>(std::move(job));
}

}  // namespace weir
