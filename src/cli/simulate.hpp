// `weir simulate`: a trace through the engine, and a summary of how it was placed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/engine_options.hpp"

namespace weir {

struct SimulateOptions {
  std::string nodes;
  std::string jobs;
  EngineOptions engine;
  std::optional<std::string> policy;
  std::optional<double> fill;  // GPU demand over capacity. Unset: by the trace's own times.
  std::uint64_t seed = 1;
  bool json = false;
};

int simulate(const SimulateOptions& options);

}  // namespace weir
