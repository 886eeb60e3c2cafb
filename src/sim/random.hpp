// Seeded random choices that come out the same with every standard library.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace weir {

/// The standard fixes the output of its engines, but not of its distributions or of std::shuffle.
class PortableRandom {
 public:
  explicit PortableRandom(std::uint64_t seed) : engine_(seed) {}

  /// One of many independent streams of a seed, so that draws from one never shift another.
  PortableRandom(std::uint64_t seed, std::uint64_t purpose, std::uint64_t index) {
    std::seed_seq words{seed, seed >> 32U, purpose, index, index >> 32U};
    engine_.seed(words);
  }

  /// From 0, below 1.
  double unit() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

  bool chance(double probability) { return unit() < probability; }

  /// Bell-shaped, with mean 0 and deviation 1, and never beyond 3.
  double bell() {
    const double first = unit();
    const double second = unit();
    return 2 * (first + second + unit()) - 3;
  }

  double exponential(double mean) { return -mean * std::log1p(-unit()); }

  /// From 0 to `bound` - 1. The remainder's bias is under bound / 2^64.
  std::size_t below(std::size_t bound) { return engine_() % bound; }

  template <typename Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace weir
