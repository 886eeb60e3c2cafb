// A pod as a job.
#pragma once

#include <memory>
#include <string>

#include "kubernetes/store.hpp"

namespace weir::kubernetes {

struct Translation {
  /// With no key, labels or ticket. Null where the pod cannot be a job.
  std::shared_ptr<const JobSpec> job;
  std::string shape;  // Equal for pods that could take each other's place.
  std::string fault;  // Why it cannot.
};

/// What a pod needs of a node.
Translation translate(const Pod& pod, const Store& store, const std::string& cluster);
/// What it takes and whom it keeps away, and no more; or, at worst, only what it takes.
Translation translate_barely(const Pod& pod, const Store& store, const std::string& cluster);

}  // namespace weir::kubernetes
