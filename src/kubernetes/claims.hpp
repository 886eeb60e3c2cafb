// The calls that give a pod's ResourceClaims their devices, and take them back.
#pragma once

#include <optional>
#include <string>

#include "core/model/job.hpp"
#include "kubernetes/store.hpp"

namespace weir::kubernetes {

// Each call holds the claim's version, so it fails if the claim has changed unseen.

/// The next that the pod needs before it is bound with these cards on this node, or none. Throws
/// Unusable if a device has gone or is another's.
std::optional<Call> next_claim_call(const Pod& pod, const Store& store, const std::string& node,
                                    const std::vector<CardGrant>& cards);

Call deallocation(const Json& claim);

}  // namespace weir::kubernetes
