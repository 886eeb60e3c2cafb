// The mix: a bounded histogram of the shapes that have arrived lately.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/prices.hpp"

namespace weir {

class Mix {
 public:
  /// Past this, the rarest shape is counted as its nearest neighbour.
  static constexpr std::size_t most_shapes = 512;

  /// `nodes` is the size of the fleet, with which the memory grows.
  void add(const Shape& shape, std::int64_t tasks, std::int64_t nodes);

  /// Sorted by shape, and with no prices.
  [[nodiscard]] const std::vector<PricedShape>& shapes() const { return shapes_; }
  /// Every task so far.
  [[nodiscard]] std::int64_t seen() const { return seen_; }

  WEIR_FIELDS(shapes_, total_, seen_)

 private:
  void forget_some();
  void merge_rarest();

  std::vector<PricedShape> shapes_;
  double total_ = 0;
  std::int64_t seen_ = 0;
};

}  // namespace weir
