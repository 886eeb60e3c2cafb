// The prices of host resources that a node's worth is tried under, one to a vector lane.
#pragma once

#include <array>
#include <cstddef>

#include "core/model/prices.hpp"

// Lanes never mix but in a minimum, and multiplications are not fused with additions. So every
// width of vector gives the same bits.
#if defined(__x86_64__) && !defined(__clang__)
#define WEIR_VECTORISED [[gnu::target_clones("avx512f", "avx2", "default"), gnu::flatten]]
#else
#define WEIR_VECTORISED
#endif

namespace weir {

inline constexpr std::size_t lane_count = 64;

template <typename Number>
struct alignas(64) PerLane {
  std::array<Number, lane_count> values{};

  Number& operator[](std::size_t lane) { return values[lane]; }
  const Number& operator[](std::size_t lane) const { return values[lane]; }
};

/// `step` may touch only its own lane.
template <typename Step>
[[gnu::always_inline]] inline void each_lane(Step step) {
#pragma omp simd
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    step(lane);
  }
}

/// The logarithm of what filling one card is worth. It sets the scale of all prices, and how much
/// more a tight way of filling a node counts than many loose ones.
inline constexpr double card_worth = 120;

/// Host resources, each as a multiple of what the median node has for one card.
struct HostUnits {
  float cpu = 0;
  float memory = 0;
  float bandwidth = 0;
};

HostUnits in_units(const HostAmounts& amounts, const HostAmounts& per_card);

struct PriceGrid {
  PerLane<float> cpu;
  PerLane<float> memory;
  PerLane<float> bandwidth;

  [[nodiscard]] float cost(const HostUnits& units, std::size_t lane) const {
    return (cpu[lane] * units.cpu) + (memory[lane] * units.memory) +
           (bandwidth[lane] * units.bandwidth);
  }
};

/// The first grid leaves bandwidth free. The second is used only once a task has asked for some.
const std::array<PriceGrid, 2>& price_grids();

}  // namespace weir
