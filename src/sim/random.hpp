// Seeded random choices that come out the same with every standard library.
#pragma once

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
