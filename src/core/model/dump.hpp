// The model's values as exact one-line text, for the ledger's dump. Equal text means equal values.
#pragma once

#include <string>

#include "core/model/job.hpp"
#include "core/model/lease.hpp"
#include "core/model/overflow.hpp"
#include "core/model/topology.hpp"

namespace weir {

std::string dump(const HostResources& resources);
std::string dump(const NodeSpec& node);
std::string dump(const JobKey& key);
std::string dump(const JobSpec& job);
std::string dump(AttemptId attempt);
std::string dump(const Placement& placement);
std::string dump(const Hold& hold);
std::string dump(const Upgrade& upgrade);
std::string dump(EngineTime time);
std::string dump(const Loan& loan);
std::string dump(const Rental& rental);
/// Quoted and escaped.
std::string dump(const std::string& text);

}  // namespace weir
