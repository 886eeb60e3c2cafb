// The rack, or other topology domain, in which a job's tasks are to stay together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/cluster/ledger.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// The job's own, or what a gang prefers by default. None for a job that has no such wish.
std::optional<Topology> topology_of(const JobSpec& job, const PlacementPolicy& policy);

/// The nodes of the domain in which the job's oldest task is; null if it has none in any.
const std::set<NodeId>* domain_in_use(const ClusterLedger& ledger, const JobKey& job,
                                      const std::string& label);

/// How many of the job's tasks the cluster could hold if it were empty, in one domain where that is
/// required. It may be too high, but not too low, and the count stops at `enough`.
std::int64_t gang_ceiling(const ClusterLedger& ledger, const JobSpec& job, std::int64_t enough);

}  // namespace weir
