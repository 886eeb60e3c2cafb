// `weir replay`: events from a file through the engine, decisions to standard output.
#pragma once

#include <string>

#include "cli/engine_options.hpp"

namespace weir {

struct ReplayOptions {
  std::string file;
  EngineOptions engine;
  bool auto_ack = false;
};

/// Returns the exit status: 1 if any line was rejected.
int replay(const ReplayOptions& options);

}  // namespace weir
