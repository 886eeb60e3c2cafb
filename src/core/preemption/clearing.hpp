// Finds the node that is cheapest to clear for one more task, and the victims that it takes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/cluster/neighbours.hpp"
#include "core/preemption/selection.hpp"

namespace weir {

class Clearing {
 public:
  using Picks = std::vector<const Booking*>;

  /// `scope` is null for all nodes. Of those that cost the same, the first to register wins.
  Clearing(ClusterState& state, const JobSpec& job, Selection& selection,
           const VictimChoice& choice, const std::set<NodeId>* scope);

  /// Picks the victims, and returns the node on which the task then fits.
  const NodeAccount* clear_best(const Neighbours& neighbours);
  /// The same for one node. Returns whether it could be cleared.
  bool clear(const NodeAccount& node);
  /// Those of `bookings` that may be picked, the cheapest first.
  Picks by_cost(const std::set<BookingId>& bookings);

 private:
  struct Option {
    Picks picks;
    Cost cost{};
  };
  struct Prospect {
    Cost bound{};  // No way to clear it is cheaper.
    NodeId node = 0;
    bool studied = false;
    std::optional<Option> option;
  };

  void list_prospects(const Neighbours& neighbours);
  std::optional<Obstacle> obstacle_without(const NodeAccount& node, const Picks& bookings,
                                           SharedLinks shared = SharedLinks::as_booked);
  Prospect* best_prospect(const Neighbours& neighbours);
  /// On the node, or on a link that it shares.
  [[nodiscard]] std::set<BookingId> in_the_way(const NodeAccount& node) const;
  std::optional<Option> study(const NodeAccount& node);
  std::optional<Option> study_links(const NodeAccount& node);
  std::optional<Option> fewest_of(const NodeAccount& node, const Picks& candidates);
  /// Picks them all and returns true if the task then fits; otherwise picks none.
  bool apply(const NodeAccount& node, const Picks& picks);

  ClusterState& state_;
  Request request_;
  Selection& selection_;
  const VictimChoice& choice_;
  const std::set<NodeId>* scope_;
  std::optional<std::vector<Prospect>> prospects_;  // By their bounds.
};

}  // namespace weir
