// Whether a place keeps to a rule. On purpose, it shares no code with the scheduler, not even the
// tests of a pool or a label, so that a fault there cannot hide itself here.
#pragma once

#include <string>
#include <vector>
#include "core/model/job.hpp"
#include "core/model/overflow.hpp"
#include "core/model/rule.hpp"
#include "core/model/topology.hpp"

namespace weir::audit {

struct Tenant {
  const JobSpec& job;
  const Placement& place;
};

bool binds(const HardRule& rule, const JobSpec& job);

// Each says what is wrong, or is empty.
std::string fault_of_place(const HardRule& rule, const Tenant& tenant, const NodeSpec& node);
/// For two tasks on one node.
std::string fault_of_company(const HardRule& rule, const Tenant& tenant, const Tenant& other);
std::string fault_of_request(const HardRule& rule, const JobSpec& job, const NodeTemplate& wanted);

}  // namespace weir::audit
