// The nodes that a job's layout, and the anti-affinities of other jobs, leave open to its next
// task.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/cluster/ledger.hpp"

namespace weir {

/// The value of `label` on the node, or null; for the empty label, its name.
const std::string* domain_of(const NodeSpec& node, const std::string& label);

/// The job's bookings that are not being released, each task once, in the order of their making.
std::vector<const Booking*> members_of(const ClusterLedger& ledger, const JobKey& job);

class ClusterState;

class Neighbours {
 public:
  /// `moving`, if any, is the booking that wants another place, and is not counted. Nor, with
  /// `ahead`, are the job's own tasks that are being released.
  Neighbours(const ClusterState& state, const JobSpec& job, const Booking* moving = nullptr,
             bool ahead = false);

  [[nodiscard]] bool has_rules() const { return !rules_.empty(); }
  /// The first rule that keeps the task off the node.
  [[nodiscard]] std::optional<std::size_t> bar(const NodeAccount& node) const;
  [[nodiscard]] bool has_wishes() const { return !job_.layout.prefer.empty(); }
  /// The weights of the job's wishes that the node does not meet.
  [[nodiscard]] std::int32_t regret(const NodeAccount& node) const;
  /// After one of the job's tasks is booked there.
  void add(const NodeAccount& node);

  /// "may run only 2 tasks on a node".
  [[nodiscard]] std::string describe(std::size_t index) const;
  /// What another job's tasks have to do for some rule to lift.
  [[nodiscard]] Reliefs reliefs() const;

 private:
  enum class Kind : std::uint8_t { per_node, together, apart, repelled, spread };
  struct Rule {
    Kind kind = Kind::apart;
    std::string over;
    const Affinity* affinity = nullptr;
    std::int32_t most = 0;                      // Tasks on a node, or skew.
    bool counts_own = true;                     // Whether the job's own tasks add to `tasks`.
    std::map<std::string, std::int32_t> tasks;  // By domain.
    std::int32_t fewest = 0;                    // Of a spread.
    std::string repeller;                       // The first.
    const Spread* spread = nullptr;
    std::int32_t weight = 0;  // Of a wish.
  };

  [[nodiscard]] bool counts(const Booking& booking) const {
    return &booking != moving_ && !(ahead_ && booking.releasing && booking.job->key == job_.key);
  }
  [[nodiscard]] Rule affinity_rule(Kind kind, const Affinity& affinity) const;
  [[nodiscard]] Rule spread_rule(const Spread& spread) const;
  [[nodiscard]] Rule shared_spread_rule(const Spread& spread, const Affinity& among) const;
  void add_wishes();
  static void find_fewest(Rule& rule);
  void confine_spreads(const NodeAccount& member);
  [[nodiscard]] bool could_take_task(NodeId id) const;
  void add_repellers();
  void note_repeller(const JobSpec& other, const NodeAccount* node);
  static void count(Rule& rule, const NodeAccount* node);
  [[nodiscard]] bool breaks(const Rule& rule, const NodeAccount& node) const;

  const ClusterState& state_;
  const ClusterLedger& ledger_;
  const JobSpec& job_;
  const Booking* moving_;
  bool ahead_;
  bool confined_ = false;
  std::vector<Rule> rules_;
  std::vector<Rule> wishes_;
};

}  // namespace weir
