// What the rules, the leases and the overflow groups of a policy ask of one job.
#pragma once

#include <optional>
#include <span>
#include <vector>
#include "core/model/job.hpp"
#include "core/model/policy.hpp"
#include "core/model/topology.hpp"

namespace weir {

bool rule_binds(const HardRule& rule, const JobSpec& job);
bool rule_admits_labels(const HardRule& rule, const Labels& node);
bool rule_admits_card(const HardRule& rule, CardKind kind, const std::string& model);
/// The first rule that keeps the job off the node whatever runs there, or null.
const HardRule* rule_against(const Policy& policy, const JobSpec& job, const NodeSpec& node);

std::vector<Camp> camps_of(const Policy& policy, const JobSpec& job);
LeaseRole lease_role_of(const JobSpec& job);

/// When the job has to start, to end by its deadline.
std::optional<WallTime> last_start_of(const JobSpec& job);
/// How long before a job has to start a node is requested for it.
Duration overflow_lead(const Policy& policy);
/// The longest back-off that lets a job which lenders refuse reach a rented node by its last start.
Duration pause_for_rental(const Policy& policy, const JobSpec& job, WallTime now);

/// Leaves `outlasts` to the cluster.
Conditions conditions_of(const Policy& policy, const JobSpec& job, WallTime now);

}  // namespace weir
