// `weir simulate`: a trace or a scenario through the engine, and a summary of how it went.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

  std::optional<std::string> scenario;  // In place of `nodes` and `jobs`.
  std::optional<std::string> html;
  std::optional<std::string> series;
  std::optional<std::string> duration;
  std::size_t seeds = 1;
  std::vector<std::string> variants;  // Empty for all.

  /// For a trace: the settings, with the flags on top. Throws InputError.
  [[nodiscard]] Config load() const {
    Config config = engine.load();
    config.policy.placement.policy = policy.value_or(config.policy.placement.policy);
    return config;
  }
};

int simulate(const SimulateOptions& options);

}  // namespace weir
