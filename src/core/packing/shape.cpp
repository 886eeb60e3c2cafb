#include "core/packing/shape.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weir {
namespace {

/// From 0 for equal amounts to 1.
template <typename Unit>
double apart(Amount<Unit> one, Amount<Unit> other) {
  return std::abs((one - other).real()) / (one.real() + other.real() + 1);
}

}  // namespace

HostAmounts host_amounts(const Resources& resources) {
  return {resources.host.cpu, resources.host.memory, resources.bandwidth};
}

Shape shape_of(const Demand& demand) {
  for (const CardKind kind : accelerator_kinds) {
    if (const Milli cards = demand.resources.of(kind)) {
      return {kind, cards, host_amounts(demand.resources), demand.models};
    }
  }
  return {.host = host_amounts(demand.resources)};
}

bool runs_on(const Shape& shape, CardKind kind, const std::string& model) {
  return shape.kind == kind &&
         (shape.models.empty() || std::ranges::binary_search(shape.models, model));
}

std::size_t nearest(std::span<const PricedShape> shapes, const Shape& shape) {
  constexpr double card_weight = 8;  // A share that is a little larger can close a card to it.
  std::size_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const Shape& other = shapes[index].shape;
    double distance = card_weight * apart(shape.cards, other.cards);
    if (distance >= least) {
      continue;
    }
    distance += apart(shape.host.cpu, other.host.cpu) +
                apart(shape.host.memory, other.host.memory) +
                apart(shape.host.bandwidth, other.host.bandwidth);
    distance +=
        (shape.kind != other.kind ? card_weight : 0) + (shape.models != other.models ? 1 : 0);
    if (distance < least) {
      least = distance;
      best = index;
    }
  }
  return best;
}

}  // namespace weir
