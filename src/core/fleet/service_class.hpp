// Fills a job's limits in from the service class that it names.
#pragma once

#include <memory>
#include <string>

#include "core/model/job.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// Null if the policy has no class of that name. What the job gives itself stands.
std::shared_ptr<const JobSpec> with_service_class(const std::shared_ptr<const JobSpec>& job,
                                                  const Policy& policy);

std::string unknown_service_class(const JobSpec& job, const Policy& policy);

}  // namespace weir
