#include "core/packing/mix.hpp"

#include <algorithm>

#include "core/packing/shape.hpp"

namespace weir {
namespace {

// How many tasks are remembered.
constexpr double least_memory = 2048;
constexpr double memory_per_node = 2;
/// What is forgotten at a time, and the most of the memory that one job can take.
constexpr double forgotten_part = 1.0 / 16;
/// A shape is dropped when this little is left of its arrivals.
constexpr double faded = 1.0 / 16;

}  // namespace

void Mix::add(const Shape& shape, std::int64_t tasks, std::int64_t nodes) {
  const double memory = std::max(least_memory, memory_per_node * static_cast<double>(nodes));
  const double arrivals = std::min(static_cast<double>(tasks), memory * forgotten_part);
  auto entry = std::ranges::lower_bound(shapes_, shape, {}, &PricedShape::shape);
  if (entry == shapes_.end() || entry->shape != shape) {
    if (shapes_.size() >= most_shapes) {
      merge_rarest();
      entry = std::ranges::lower_bound(shapes_, shape, {}, &PricedShape::shape);
    }
    entry = shapes_.insert(entry, {shape});
  }
  entry->arrivals += arrivals;
  total_ += arrivals;
  seen_ += tasks;
  if (total_ > memory) {
    forget_some();
  }
}

void Mix::forget_some() {
  for (PricedShape& entry : shapes_) {
    entry.arrivals *= 1 - forgotten_part;
  }
  std::erase_if(shapes_, [](const PricedShape& entry) { return entry.arrivals < faded; });
  total_ *= 1 - forgotten_part;
}

void Mix::merge_rarest() {
  const auto entry = std::ranges::min_element(shapes_, {}, &PricedShape::arrivals);
  const PricedShape rarest = std::move(*entry);
  shapes_.erase(entry);
  shapes_[nearest(shapes_, rarest.shape)].arrivals += rarest.arrivals;
}

}  // namespace weir
