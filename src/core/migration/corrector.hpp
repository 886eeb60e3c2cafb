// The correction pass: moves tasks off links that fail them, and off what is being drained.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/cluster/losses.hpp"
#include "core/migration/claims.hpp"
#include "core/migration/mover.hpp"
#include "core/migration/trouble.hpp"
#include "core/reconciliation/finding.hpp"

namespace weir {

/// "node n1" or "card gpu0 of n1", if the booking is on something that is being drained.
std::optional<std::string> cordon_on(const NodeAccount& node, const Booking& booking);

/// A pass runs as soon as there is work for one, but at most once an interval. It costs the tasks
/// that are in trouble or being drained, not the size of the cluster.
class Corrector {
 public:
  explicit Corrector(ClusterState& state) : state_(state) {}

  /// For a node that may have work on a cordoned part.
  void watch(NodeId node) { state_.cases.draining.insert(node); }

  /// Looks at what has changed, and returns whether a pass is due. A restore calls this too, and
  /// takes the pass's results from the journal.
  bool review();
  /// Applies and adds its own effects, and adds the releases of a drain to `losses`. It leaves the
  /// tasks alone that are in `losses` already, or that `findings` show to be over.
  void pass(std::vector<Effect>& effects, std::vector<Loss>& losses,
            const std::vector<Finding>& findings);

  /// Adds to `losses` the targets that are cordoned before the cutover, or that get into trouble
  /// during the copy.
  void check_targets(std::vector<Loss>& losses) const;

  [[nodiscard]] std::optional<EngineTime> next_review() const;
  /// The most urgent of the tasks that are in trouble and free to move.
  [[nodiscard]] std::vector<Claimant> claimants() const;

 private:
  class Pass;

  void examine(Examiner& examiner, BookingId id);

  ClusterState& state_;
};

}  // namespace weir
