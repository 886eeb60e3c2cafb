// A pod's rules on nodes and on other pods, as the members of a `submit`.
#pragma once

#include <string>

#include "kubernetes/store.hpp"

namespace weir::kubernetes {

/// Besides its own, they name its cluster and its namespace, and the ports and the volumes that it
/// has to itself.
Labels job_labels(const Pod& pod, const Store& store, const std::string& cluster);

// These throw Unusable. `placing` is the pod's, parsed.

/// The node must also meet this NodeSelector.
void require_nodes(const Json& selector, Json& submit);
/// Its selectors, its tolerations and the nodes of its volumes.
void add_node_rules(const Pod& pod, const Json& placing, const Store& store, Json& submit);
/// Its affinities and its spreads, and what it may not share. It needs the submit's `cluster`.
void add_pod_rules(const Pod& pod, const Json& placing, const Store& store, Json& submit);
/// Of those, only what binds the pods that come after it.
void add_anti_affinity(const Pod& pod, const Json& placing, const Store& store, Json& submit);

}  // namespace weir::kubernetes
