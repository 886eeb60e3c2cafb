// Divides a fleet into a reservation for each application.
#pragma once

#include <string>
#include <vector>

#include "core/model/pool.hpp"
#include "sim/sharing/instances.hpp"

namespace weir::sharing {

inline std::string pool_of(const Shape& shape) {
  return "/" + shape.application;
}

/// Each resource goes, step by step, to the application that would use its next step for the
/// longest time, until none is left. This is the split that suits fixed quotas best, in hindsight.
/// Every resource that an application asks for is mentioned, if only with 0.
std::vector<PoolSpec> reserve(const InstanceList& list, const Amounts& capacity);

/// Each pool's reservation becomes its limit.
std::vector<PoolSpec> as_fixed_quotas(std::vector<PoolSpec> pools);

}  // namespace weir::sharing
