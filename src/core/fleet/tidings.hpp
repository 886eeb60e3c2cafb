// What one effect means for other jobs: children hear of their parents, and daemons of nodes.
#pragma once

#include <map>

#include "core/fleet/ledger.hpp"
#include "core/job/messages.hpp"

namespace weir {

/// For an effect that is decided now, and that `ledger` has just applied.
void spread_tidings(const FleetLedger& ledger, const Effect& effect,
                    std::map<JobId, JobRequest>& mail);

}  // namespace weir
