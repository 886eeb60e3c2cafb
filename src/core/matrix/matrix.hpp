// The capacity matrix: what each class of request would gain from each node, kept incrementally.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/matrix/column.hpp"
#include "core/placement/evaluator.hpp"

namespace weir {

/// Nodes in the same state form a group and share its cells. Each change to a group raises the
/// matrix's version. A column remembers the version that it has seen, and when next asked for
/// works out only the cells of groups that have changed since.
///
/// A cell sees a shared link's bookings rounded down to an eighth of its rate, so that a booking
/// does not dirty a rack. That can only flatter: a refusal stands, and an offer has to be checked
/// against `exact_view`.
class CapacityMatrix {
 public:
  /// Columns that were not used lately are dropped beyond this many cells, 40 bytes each.
  static constexpr std::size_t default_cell_limit = std::size_t{1} << 21U;

  struct Class {
    Request request;
    Column column;
    std::uint64_t version = 0;
    std::uint64_t last_use = 0;
  };

  explicit CapacityMatrix(Evaluator evaluator, std::size_t cell_limit = default_cell_limit);

  /// Drops every cell.
  void set_evaluator(Evaluator evaluator);
  void set_node(NodeId node, NodeState state);
  void remove_node(NodeId node);
  void set_shared_link(const std::string& name, const LinkState& state);

  /// Brings the class's column up to date. Valid until the next call that is not const.
  const Class& refresh(const Demand& demand);

  // Each is valid until the next call that makes a view or a cell.
  NodeView exact_view(Slot slot, const Request& request);
  NodeView coarse_view(Slot slot, const Request& request);
  [[nodiscard]] const std::set<NodeId>& members(Slot slot) const { return groups_[slot].members; }
  [[nodiscard]] Slot slot_of(NodeId node) const { return nodes_.at(node); }
  [[nodiscard]] const Evaluator& evaluator() const { return evaluator_; }
  [[nodiscard]] std::uint64_t version() const { return forgotten_ + dirty_.size(); }
  /// How many cells have been worked out so far: the measure of the matrix's work.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }
  [[nodiscard]] std::size_t columns() const { return classes_.size(); }

  /// How the cached columns differ from those of `rebuilt`, which was filled from scratch.
  std::vector<std::string> differences_from(CapacityMatrix& rebuilt);

 private:
  struct SharedLink {
    LinkState exact;
    LinkState coarse;
    std::set<Slot> groups;
  };
  using SharedLinks = std::map<std::string, SharedLink>;

  struct Group {
    const NodeState* state = nullptr;  // A key of `slots_`; null in an unused slot.
    std::vector<SharedLinks::iterator> shared;
    std::set<NodeId> members;
    std::uint64_t changed = 0;   // The version of its last change of any kind.
    std::uint64_t revalued = 0;  // Of the last one that voids its cells.
    std::uint64_t relinked = 0;  // Of the last one that voids the cells of classes that use links.
  };

  Slot group_of(NodeState state);
  void leave(NodeId node, Slot slot);
  void forget_if_unused(SharedLinks::iterator link);
  Group& mark_dirty(Slot slot);
  void make_room();
  NodeView view(Slot slot, const Request& request, LinkState SharedLink::* shared);
  Cell work_out(Slot slot, const Request& request);
  [[nodiscard]] Cell with_members(Cell cell, Slot slot) const;

  Evaluator evaluator_;
  std::size_t cell_limit_;
  absl::node_hash_map<NodeState, Slot> slots_;
  std::vector<Group> groups_;
  std::vector<Slot> unused_slots_;
  absl::flat_hash_map<NodeId, Slot> nodes_;
  SharedLinks shared_links_;
  std::vector<Slot> dirty_;      // The group changed by each version after `forgotten_`.
  std::uint64_t forgotten_ = 0;  // A column older than this is rebuilt.
  std::map<Demand, Class> classes_;
  std::uint64_t uses_ = 0;
  std::uint64_t evaluations_ = 0;
  std::vector<LinkState> view_links_;
};

}  // namespace weir
