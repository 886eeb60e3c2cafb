// A Kubernetes node as the events that describe it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kubernetes/store.hpp"

namespace weir::kubernetes {

struct NodeDescription {
  std::shared_ptr<const NodeSpec> node;
  std::vector<SharedLinkSpec> uplinks;
  std::optional<Sample> traffic;
  std::string fault;  // Of an annotation. The node then goes without its links.
};

/// `name` is the node's in Weir. Throws Unusable if the node is beyond Weir's limits.
NodeDescription describe_node(const Json& node, const std::string& name, const std::string& cluster,
                              const Store& store);

}  // namespace weir::kubernetes
