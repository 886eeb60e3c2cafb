// The capacity matrix: what each class of request would gain from each node, kept incrementally.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/matrix/column.hpp"
#include "core/matrix/outline.hpp"
#include "core/placement/evaluator.hpp"

namespace weir {

/// The order in which nodes win ties.
struct Seating {
  bool scrambled = false;

  /// An odd factor gives each node a seat of its own.
  [[nodiscard]] std::uint32_t seat(NodeId node) const {
    return scrambled ? node * 0x9E37'79B1U : node;
  }
  bool operator()(NodeId one, NodeId other) const { return seat(one) < seat(other); }
};

using Members = std::set<NodeId, Seating>;

/// Nodes in the same state form a group and share its cells. Each change to a group raises the
/// matrix's version. A column remembers the version that it has seen, and when next asked for
/// works out only the cells of groups that have changed since.
///
/// A cell sees a shared link's bookings rounded down to an eighth of its rate, so that a booking
/// does not dirty a rack. That can only flatter: a refusal stands, and an offer has to be checked
/// against `exact_view`.
class CapacityMatrix {
 public:
  /// Valid until the next call that is not const.
  struct Class {
    const Request& request;
    const Column& column;
  };

  /// Classes that were not used lately are dropped beyond `cell_limit` cells, of 44 bytes each. By
  /// default it grows with the number of nodes.
  explicit CapacityMatrix(Evaluator evaluator,
                          std::optional<std::size_t> cell_limit = std::nullopt);

  /// Drops every cell.
  void set_evaluator(Evaluator evaluator);
  /// For one with the same filters, so that refusals stand.
  void set_scores(Evaluator evaluator);
  void set_node(NodeId node, NodeState state);
  void remove_node(NodeId node);
  void set_shared_link(const std::string& name, const LinkState& state);

  /// Brings the class's column up to date.
  Class refresh(const Demand& demand) { return refresh(demand, &Cached::all); }
  /// The same without the groups that plainly lack room, which in a full fleet are nearly all.
  Class shortlist(const Demand& demand) { return refresh(demand, &Cached::with_room); }

  // Each is valid until the next call that makes a view or a cell.
  NodeView exact_view(Slot slot, const Request& request);
  NodeView coarse_view(Slot slot, const Request& request);
  [[nodiscard]] const Members& members(Slot slot) const { return groups_[slot].members; }
  [[nodiscard]] Slot slot_of(NodeId node) const { return nodes_.at(node); }
  [[nodiscard]] Slot slots() const { return static_cast<Slot>(groups_.size()); }
  [[nodiscard]] std::size_t groups() const { return slots_.size(); }
  [[nodiscard]] std::size_t groups_with_whole_cards() const { return roomy_groups_; }
  /// Of the groups that take work, in the order of their leaders. Valid until the next change.
  [[nodiscard]] std::vector<Rooms> rooms() const;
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

  /// Groups that differ only in their labels.
  struct Twins {
    std::size_t groups = 0;
    std::uint64_t round =
        0;  // Of `catch_up`, in which one that passed the label tests got the cell.
    Cell cell;
  };
  using Twinships = absl::node_hash_map<NodeState, Twins>;

  struct Group {
    const NodeState* state = nullptr;  // A key of `slots_`; null in an unused slot.
    Twinships::value_type* twins = nullptr;
    Room room;
    std::vector<SharedLinks::iterator> shared;
    Members members;
    NodeId leader = 0;           // The first of them, at hand.
    std::uint64_t changed = 0;   // The version of its last change of any kind.
    std::uint64_t revalued = 0;  // Of the last one that voids its cells.
    std::uint64_t relinked = 0;  // Of the last one that voids the cells of classes that use links.
  };

  /// A column, and what it is up to date with.
  struct Ranked {
    Column column;
    std::optional<std::uint64_t> version;
    std::uint64_t scoring = 0;
  };

  struct Cached {
    Request request;
    Outline need{request};
    Ranked all;
    Ranked with_room;
    std::list<const Demand*>::iterator last_use;
  };

  Class refresh(const Demand& demand, Ranked Cached::* which);
  Slot group_of(NodeState state);
  void leave(NodeId node, Slot slot);
  void forget_if_unused(SharedLinks::iterator link);
  Group& mark_dirty(Slot slot);
  void make_room();
  /// Only of the groups that cover `need`.
  void catch_up(Ranked& ranked, const Request& request, const Outline& need);
  void look_ahead(std::span<const Slot> coming) const;
  [[nodiscard]] Seating seating() const { return {evaluator_.plugins().scrambles_ties}; }
  NodeView view(Slot slot, const Request& request, LinkState SharedLink::* shared);
  Cell work_out(Slot slot, const Request& request);
  [[nodiscard]] Cell with_members(Cell cell, Slot slot) const;

  Evaluator evaluator_;
  std::optional<std::size_t> cell_limit_;
  absl::node_hash_map<NodeState, Slot> slots_;
  Twinships twinships_;
  std::uint64_t round_ = 0;
  std::vector<Group> groups_;
  std::vector<Outline> outlines_;  // Of the groups.
  std::size_t roomy_groups_ = 0;
  std::vector<Slot> unused_slots_;
  absl::flat_hash_map<NodeId, Slot> nodes_;
  SharedLinks shared_links_;
  std::vector<Slot> dirty_;      // The group changed by each version after `forgotten_`.
  std::uint64_t forgotten_ = 0;  // A column older than this is rebuilt.
  std::map<Demand, Cached> classes_;
  std::list<const Demand*> by_use_;  // Its keys, the one that was used longest ago first.
  std::size_t cells_ = 0;
  std::uint64_t scoring_ = 0;

  std::uint64_t evaluations_ = 0;
  std::vector<LinkState> view_links_;
  std::vector<Slot> due_;  // Of `catch_up`, which is spared an allocation.
};

}  // namespace weir
