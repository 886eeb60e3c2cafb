// From a demand to its shape, and how alike two shapes are.
#pragma once

#include <span>

#include "core/model/prices.hpp"

namespace weir {

Shape shape_of(const Demand& demand);
HostAmounts host_amounts(const Resources& resources);

bool runs_on(const Shape& shape, CardKind kind, const std::string& model);

/// The index of the shape that is most like `shape`, the first among equals. There must be one.
std::size_t nearest(std::span<const PricedShape> shapes, const Shape& shape);

}  // namespace weir
