// Finds a host's processors, memory, NUMA nodes, NICs and virtual functions.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "agent/copy.hpp"
#include "agent/inventory.hpp"

namespace weir::host {

/// All but the GPUs. A link whose rate is unknown is left out, and named in `unknown`.
agent::Inventory discover(const agent::AgentConfig& config, std::vector<std::string>& unknown);

/// Those whose interface is on this host, and down. Any other is in somebody's use.
std::vector<agent::VirtualFunction> idle_functions(const std::filesystem::path& sysfs,
                                                   const std::string& interface);

std::optional<std::int32_t> numa_of(const std::filesystem::path& device);

}  // namespace weir::host
