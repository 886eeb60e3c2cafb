// Whether a submit may be taken, by its pool, its team, its kind and its dependencies.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/fleet/ledger.hpp"
#include "core/model/policy.hpp"
#include "core/sharing/pool_tree.hpp"

namespace weir {

struct Objection {
  std::string field;
  std::string message;
};

/// For one tick's events.
class Admission {
 public:
  Admission(const FleetLedger& ledger, const PoolTree& pools, const Policy& policy)
      : ledger_(ledger), pools_(pools), policy_(policy) {}

  /// The job with its service class and its team's pool filled in. `scope` is as in Event.
  [[nodiscard]] std::variant<std::shared_ptr<const JobSpec>, Objection> examine(
      const std::shared_ptr<const JobSpec>& given, const std::string& scope) const;
  /// For an update that is on its way to its job, so that the ledger has yet to learn of it.
  void note_update(const std::shared_ptr<const JobSpec>& job);
  /// Why a team may not speak for this job, if it is live and not the team's.
  [[nodiscard]] std::optional<std::string> out_of_scope(const JobKey& job,
                                                        const std::string& scope) const;

 private:
  [[nodiscard]] const JobSpec* live(const JobKey& job) const;
  [[nodiscard]] std::string unknown_pool(const std::string& pool) const;
  [[nodiscard]] std::optional<std::string> cycle_through(const JobSpec& job) const;

  const FleetLedger& ledger_;
  const PoolTree& pools_;
  const Policy& policy_;
  std::map<JobKey, std::shared_ptr<const JobSpec>> updates_;
  bool rewired_ = false;  // Whether one of those has changed its `after`.
};

}  // namespace weir
