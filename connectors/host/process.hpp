// Runs a hook: a program with arguments and standard input, and no shell.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/units.hpp"

namespace weir::host {

/// The program ran, and exited with a status other than 0.
class ExitStatus : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Launch {
  std::vector<std::string> arguments;
  std::string input;
  /// A file, not a pipe: what the hook leaves running may go on writing after the agent is gone.
  std::filesystem::path output;
  std::vector<std::filesystem::path> cgroup_doors;
  std::optional<Duration> limit;
};

/// Returns once it has exited with 0. Otherwise it throws with the cause and the end of the output.
/// Past the limit, or on a stop, its process group is killed.
void run_program(const Launch& launch, const std::stop_token& stop);

}  // namespace weir::host
