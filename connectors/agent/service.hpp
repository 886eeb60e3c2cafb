// The agent's loop: it measures, registers, obeys and reports.
#pragma once

#include <stop_token>

#include "agent/config.hpp"

namespace weir::agent {

struct Mode {
  bool dry_run = false;  // It changes nothing, and prints what it would send.
  bool stdio = false;    // In place of Kafka.
};

/// Returns on the stop, or once standard input has ended and its work is done. Running tasks stay.
/// Throws InputError.
void serve(const AgentConfig& config, Mode mode, const std::stop_token& stop);

/// Prints the host's registration and one sample.
void describe(const AgentConfig& config);

}  // namespace weir::agent
