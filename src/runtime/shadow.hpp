// What a shadow does differently: no agent obeys it, so it plays the agents' part itself.
#pragma once

#include <vector>

#include "actors/engine.hpp"
#include "core/model/tick.hpp"

namespace weir {

/// What is left of an event without the watched shard's own commands and placements.
std::vector<Event> adapt_for_shadow(Event event);

/// An ack for each command among these.
std::vector<Event> acks_for(const std::vector<Decision>& decisions);
/// An ack for each command that is unanswered, in the order of their ids.
std::vector<Event> acks_for_unanswered(Engine& engine);

}  // namespace weir
