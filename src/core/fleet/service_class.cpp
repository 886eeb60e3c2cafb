#include "core/fleet/service_class.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/model/topology.hpp"

namespace weir {

std::shared_ptr<const JobSpec> with_service_class(const std::shared_ptr<const JobSpec>& job,
                                                  const Policy& policy) {
  if (job->service_class.empty()) {
    return job;
  }
  const auto index = index_of(policy.service_classes, job->service_class);
  if (!index) {
    return nullptr;
  }
  const ServiceClass& named = policy.service_classes[*index];
  auto filled = std::make_shared<JobSpec>(*job);
  Demand& demand = filled->demand;
  demand.max_delay = demand.max_delay ? demand.max_delay : named.max_delay;
  demand.max_loss = demand.max_loss ? demand.max_loss : named.max_loss;
  demand.burst_room = {std::llround(demand.resources.bandwidth.real() * named.burst_room)};
  filled->priority = job->priority_given ? job->priority : named.priority;
  return filled;
}

std::string unknown_service_class(const JobSpec& job, const Policy& policy) {
  std::string names;
  for (const ServiceClass& known : policy.service_classes) {
    names += (names.empty() ? "" : ", ") + known.name;
  }
  return fmt::format("there is no service class '{}'; the configuration has {}", job.service_class,
                     names.empty() ? "none" : names);
}

}  // namespace weir
