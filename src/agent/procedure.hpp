// How each duty is carried out on a machine.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "agent/inventory.hpp"
#include "agent/machine.hpp"

namespace weir::agent {

/// Each blocks until it is done, and returns the error, which is empty for success.
std::string carry_out(const Work& work, const AgentConfig& config, const std::vector<Nic>& nics,
                      Machine& machine, const std::stop_token& stop);
/// Runs the `wait` hook, whose result is the workload's.
std::string await_end(const Work& work, const AgentConfig& config, const std::vector<Nic>& nics,
                      Machine& machine, const std::stop_token& stop);

}  // namespace weir::agent
