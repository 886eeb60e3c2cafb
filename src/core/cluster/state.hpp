// A cluster's ledger together with all that is derived from it, kept in step.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/cluster/allocator.hpp"
#include "core/cluster/gains.hpp"
#include "core/cluster/image.hpp"
#include "core/cluster/supply.hpp"

namespace weir {

class ClusterState : public ClusterEstimates {
 public:
  explicit ClusterState(std::string cluster_name);

  void enter(Context next);
  /// The only way to change the ledger.
  void apply(const Effect& effect);
  /// Undoes the latest placements, which leave no trace.
  void take_back(const std::vector<Effect>& placements);
  /// For a new state.
  void load(ClusterLedger ledger, ClusterEstimates estimates);
  /// The demand, of a task of that job, with the conditions that the policy adds here and now.
  /// Every
  /// search goes through this, so none can get round a rule or a lease.
  [[nodiscard]] Request request_for(const JobSpec& job, const Demand& demand) const;
  /// The best place for one task now. Books nothing.
  std::variant<Found, Miss> find(const JobSpec& job, const Demand& demand,
                                 const Preference& preference);
  std::variant<Found, Miss> find_on(const JobSpec& job, const NodeAccount& node) {
    return allocator_.find_on(conditioned(job, job.demand), node);
  }
  std::optional<Obstacle> obstacle_on(const Request& request, const NodeAccount& node,
                                      SharedLinks shared = SharedLinks::as_booked) {
    return allocator_.obstacle_on(request, node, shared);
  }
  [[nodiscard]] LinkState link_state(const LinkKey& link) const {
    return allocator_.link_state(link);
  }
  auto obstacles(const Request& request) {
    allocator_.refresh(dirty);
    return allocator_.obstacles(request.demand);
  }
  Survey survey(const JobSpec& job, const Demand& demand, const Preference& preference);
  const CapacityMatrix& matrix() {
    allocator_.refresh(dirty);
    return allocator_.matrix();
  }

  // These change the overlay.
  void lift(const JobKey& holder, bool lifted);
  void suppose_absent(const Booking& booking, bool absent);
  /// How the matrix differs from one built from scratch.
  std::vector<std::string> differences_from_rebuild();

  [[nodiscard]] const ClusterLedger& ledger() const { return ledger_; }

  [[nodiscard]] const LeaseCalendar& calendar() const { return calendar_; }

  const std::string name;
  Context context;
  Gains gains;
  Supply supply;
  Overlay overlay;

 private:
  [[nodiscard]] Demand conditioned(const JobSpec& job, Demand demand) const;
  void set_policy();
  void set_loan(const Effect& effect, const LoanSet& set);
  void set_node(const Effect& effect, const NodeSpec& spec);
  void remove_node(const Effect& effect, const NodeAccount& node);
  void set_liveness(const Effect& effect, const LivenessSet& set);
  void change_part(const Effect& effect, const std::string& node, const std::string& part);
  void change_booking(const Effect& effect, AttemptId leg);
  void record(const Effect& effect) { ledger_.apply(effect, context.now.engine); }
  void mark_hold(const JobKey& holder);
  void count_supply(const std::string& node, std::int64_t sign);
  void forget_readings(const LinkKey& link);
  void retire(const Booking& booking);
  /// Returns the other ends of the migrations among them, to be followed once they have ended.
  std::vector<std::pair<JobKey, AttemptId>> retire_all(const NodeAccount& node);
  void follow(const JobKey& job, AttemptId leg);

  ClusterLedger ledger_;
  LeaseCalendar calendar_;
  Rates rates_{};
  Allocator allocator_;
};

}  // namespace weir
