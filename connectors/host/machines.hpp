// The two machines that an agent can have: this host, or a log of what would be done to it.
#pragma once

#include <memory>

#include "agent/machine.hpp"

namespace weir::host {

/// The configuration must outlive either.
std::unique_ptr<agent::Machine> linux_machine(const agent::AgentConfig& config);
std::unique_ptr<agent::Machine> dry_machine(const agent::AgentConfig& config);

}  // namespace weir::host
