// A pod as the `submit` of a job.
#pragma once

#include <string>

#include "core/model/policy.hpp"
#include "kubernetes/store.hpp"
#include "kubernetes/ticket.hpp"

namespace weir::kubernetes {

struct Translation {
  Json submit;        // With no name, no labels and no ticket.
  std::string shape;  // Equal for pods that could take each other's place.
};

/// What a pod needs of a node. Throws Unusable.
Translation translate(const Pod& pod, const Store& store, const std::string& cluster);

/// Completes a translation. Throws Unusable.
Event submit_event(Json submit, const JobKey& key, Json labels, const Ticket& ticket);

/// For a pod that is bound, whatever is wrong with it. `node` is that node's name in Weir.
Event adoption_event(const Pod& pod, const Store& store, const Policy& policy, const NodeSpec& node,
                     const JobKey& key);

}  // namespace weir::kubernetes
