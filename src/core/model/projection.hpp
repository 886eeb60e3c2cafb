// The projection of effects onto the decisions that announce them.
#pragma once

#include <optional>

#include "core/model/effect.hpp"

namespace weir {

/// None for an effect that is not published. A Placed or a Migrated must have its job.
std::optional<decltype(Decision::payload)> announcement_of(const Effect& effect);

}  // namespace weir
