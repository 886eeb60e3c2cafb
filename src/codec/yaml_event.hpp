// An event's payload as it is typed in YAML. Faults are noted with their lines.
#pragma once

#include <optional>
#include <string>

#include "codec/config_walk.hpp"
#include "core/model/topology.hpp"

namespace weir {

/// The event in JSON.
std::string read_yaml_submit(const ConfigEntry& job, ConfigWalk& walk);
std::optional<NodeSpec> read_yaml_node(const ConfigEntry& node, const std::string& usual_name,
                                       ConfigWalk& walk);

}  // namespace weir
