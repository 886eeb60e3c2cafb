// Finds the best place in a cluster for one task, through the capacity matrix.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/cluster/freshness.hpp"
#include "core/cluster/overlay.hpp"
#include "core/cluster/readings.hpp"
#include "core/cluster/survey.hpp"
#include "core/lending/calendar.hpp"
#include "core/matrix/matrix.hpp"
#include "core/packing/room.hpp"

namespace weir {

struct Found {
  Placement placement;
  Merit merit;
  std::string message;
};

struct Preference {
  /// Nodes to take only as a last resort, the worst last.
  std::span<const std::string> avoid;
  /// Where set, a place is taken only if this holds for each of its links.
  std::function<bool(const LinkKey&)> permitted;
  /// Where set, only if this holds for its node.
  std::function<bool(const NodeAccount&)> open;
  /// Where set, the weights of the wishes that a node does not meet.
  std::function<std::int32_t(const NodeAccount&)> regret;
  /// Where set, only on these nodes.
  const std::set<NodeId>* within = nullptr;
  mutable bool passed_over = false;  // A search notes here that there was room outside them.

  /// As in Merit; none for a place that may not be taken.
  [[nodiscard]] std::optional<std::int32_t> standing(const Demand& demand, const NodeAccount& node,
                                                     const NodeProfile& profile,
                                                     const Offer& offer) const;
};

Placement make_placement(const Request& request, const NodeProfile& profile, const NodeSpec& node,
                         const Offer& offer);

/// What the rows of the matrix are made from.
struct RowSources {
  const ClusterLedger& ledger;
  const Readings& readings;
  const Freshness& freshness;
  const Overlay& overlay;
  const Context& context;
  const LeaseCalendar& calendar;
  const Rates& rates;
};

/// How a node's shared links are taken: as they are, or as if no task were on them.
enum class SharedLinks : std::uint8_t { as_booked, vacated };

class Allocator {
 public:
  Allocator(RowSources sources, const Policy& policy);
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

  void set_policy(const Policy& policy) { matrix_.set_evaluator(evaluator_for(policy)); }
  /// After a change to the ledger's prices, or to the cluster's rates.
  void reprice(const Policy& policy) { matrix_.set_scores(evaluator_for(policy)); }

  /// As of the last refresh.
  [[nodiscard]] const CapacityMatrix& matrix() const { return matrix_; }

  /// Rewrites the dirty rows and clears their marks.
  void refresh(Dirty& dirty);

  /// Books nothing.
  std::variant<Found, Miss> find(const Demand& demand, const Preference& preference);
  /// Gives what the matrix has against a node, until its next change.
  auto obstacles(const Demand& demand) {
    return [this, &column = matrix_.refresh(demand).column](NodeId node) {
      return column.at(matrix_.slot_of(node)).obstacle;
    };
  }
  /// These two look at one node as it is now, and need no refresh.
  std::variant<Found, Miss> find_on(const Demand& demand, const NodeAccount& node);
  std::optional<Obstacle> obstacle_on(const Request& request, const NodeAccount& node,
                                      SharedLinks shared);
  [[nodiscard]] LinkState link_state(const LinkKey& key,
                                     SharedLinks shared = SharedLinks::as_booked) const;
  /// Its first fit is what `find` finds. It costs the size of the cluster. `now` is on the metrics
  /// clock.
  Survey survey(const Demand& demand, const Preference& preference, EngineTime now);

  /// How the matrix differs from one built from scratch under `policy`.
  std::vector<std::string> differences_from_rebuild(const Policy& policy);

 private:
  struct Described {
    std::shared_ptr<const NodeSpec> spec;
    std::shared_ptr<const NodeProfile> profile;
  };
  struct Search;

  [[nodiscard]] Evaluator evaluator_for(const Policy& policy) const {
    return Evaluator(policy, sources_.ledger.prices(), sources_.rates);
  }

  std::shared_ptr<const NodeProfile> intern(NodeProfile profile);
  const std::shared_ptr<const NodeProfile>& profile_of(const NodeAccount& node);

  NodeState node_state(const NodeAccount& node);
  [[nodiscard]] std::vector<LinkState> links_of(const Request& request, NodeId node,
                                                const NodeState& state,
                                                SharedLinks shared = SharedLinks::as_booked) const;
  void walk(Search& search);
  bool consider(Search& search, Slot slot);
  template <typename Nodes, typename Test>
  bool consider(Search& search, Slot slot, const Nodes& nodes, Test is_candidate);
  Miss nearest_miss(const Search& search, const Column& column);

  RowSources sources_;
  /// Each distinct profile once. It erases itself with its last user, so this is declared first.
  std::map<NodeProfile, std::weak_ptr<const NodeProfile>> profiles_;
  absl::flat_hash_map<NodeId, Described> described_;
  CapacityMatrix matrix_;
};

}  // namespace weir
