// The status of a pool's or a lease's custom resource.
#pragma once

#include <string>
#include <vector>

#include "kubernetes/books.hpp"
#include "kubernetes/declarations.hpp"

namespace weir::kubernetes {

/// The calls that bring each resource's status up to date with its fault, and with what this
/// cluster's pods use. It costs the size of the cluster.
std::vector<Call> status_calls(const std::vector<Declaration>& declarations, const Store& store,
                               const Books& books);

}  // namespace weir::kubernetes
