// Puts into words why a rule, a lease or an overflow group closes a node to a task.
#pragma once

#include "core/placement/explanation.hpp"

namespace weir {

Phrases policy_phrases(const Encounter& encounter, const Refusal& refusal);

}  // namespace weir
