// Runs Weir beside its baselines on the same seeds, after a search for the best static placement.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/measures.hpp"

namespace weir::scenario {

enum class Variant : std::uint8_t { weir, no_prediction, static_placement };

/// In the order of Variant.
inline constexpr std::array<std::string_view, 3> variant_names{"weir", "no-prediction", "static"};

struct Plan {
  std::vector<Variant> variants{Variant::weir, Variant::no_prediction, Variant::static_placement};
  std::uint64_t first_seed = 1;
  std::size_t seeds = 1;
  unsigned threads = 1;  // Runs at once. Their number changes no result.
  /// Called from any of the threads, one call at a time.
  std::function<void(std::string_view stage, double part)> progress;
};

/// One setting of static placement, tried on the first seeds.
struct SweepPoint {
  std::string policy;
  int limit_percent = 100;  // Of each link's rate, that may be booked.
  std::vector<RunResult> runs;
};

struct VariantRuns {
  Variant variant = Variant::weir;
  std::vector<RunResult> runs;  // By seed.
};

struct Comparison {
  std::uint64_t first_seed = 1;
  std::size_t seeds = 1;
  std::vector<VariantRuns> variants;
  std::vector<SweepPoint> sweep;  // By policy and limit. Empty without the static variant.
  std::size_t best = 0;           // Into `sweep`.
};

Comparison compare(const Scenario& scenario, const Plan& plan);

}  // namespace weir::scenario
