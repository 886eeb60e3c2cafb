// Gives a new copy its part of the host: an address, a cgroup, a class and virtual functions.
#pragma once

#include <optional>

#include "agent/roster.hpp"

namespace weir::agent {

/// Throws std::runtime_error if what it needs is taken or not allowed. Of the state, it changes
/// only the last number.
Copy allot(const PublishedDecision& origin, const Site& site, const std::optional<Subnet>& flows,
           RosterState& state);

}  // namespace weir::agent
