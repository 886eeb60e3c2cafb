// A node as filters and scores see it. Nothing in it names the node, so like nodes share one.
#pragma once

#include <absl/hash/hash.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/channel/capacity.hpp"
#include "core/model/job.hpp"
#include "core/model/lease.hpp"
#include "core/model/topology.hpp"
#include "core/packing/room.hpp"

namespace weir {

struct CardProfile {
  CardKind kind = CardKind::gpu;
  std::string model;
  Bytes memory;
  std::int64_t queues = 0;
  std::optional<std::size_t> path;  // Into `NodeProfile::paths`.
  std::optional<std::int32_t> numa;
  std::size_t bank = 0;    // Numbers the kinds and models of accelerator as they first appear.
  bool like_last = false;  // As the card before it, but for its path.
  std::vector<std::string> tags;

  auto operator<=>(const CardProfile&) const = default;
};

/// What changes only when the node is described anew.
struct NodeProfile {
  Labels labels;
  HostResources total;
  std::vector<CardProfile> cards;
  Path links;  // Its own in their order, then the shared ones that its cards name.
  std::vector<Hops> paths;
  /// The paths open to a task that takes no card with a path: those of the NICs, or else those of
  /// the other cards, or else each own link alone.
  std::vector<std::size_t> routes;
  std::vector<Taint> taints;
  /// The same without the labels that only tests read; null if it has none such. A host name makes
  /// each node a group of its own, and by this they still share an evaluation.
  std::shared_ptr<const NodeProfile> unlabelled;

  auto operator<=>(const NodeProfile&) const = default;
};

NodeProfile make_profile(const NodeSpec& node);

/// A row of the capacity matrix.
struct CardRow {
  Milli free_share;
  Bytes free_memory;
  std::int64_t free_queues = 0;
  Milli foreign_use;  // Measured utilisation beyond what is booked.
  bool occupied = false;
  bool healthy = true;
  bool cordoned = false;
  std::int16_t kept = 0;  // Thousandths that are not lent, since the node's owner uses the card.
  std::uint16_t company = 0;  // From 1, into `NodeState::card_camps`.
  bool operator==(const CardRow&) const = default;

  /// A card that has a tenant is not whole, even if the tenant takes only memory.
  [[nodiscard]] Milli share_left() const {
    return occupied ? std::min(free_share, whole_card - Milli{1}) : free_share;
  }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const CardRow& row) {
    return Hash::combine(std::move(hash), row.free_share, row.free_memory.count + row.free_queues,
                         row.foreign_use);
  }
};

/// What a node of a leased cluster still lends.
struct LentRoom {
  std::string lease;
  LoanState state = LoanState::unselected;
  std::optional<WallTime> until;
  Units left;  // A resource that is absent has no limit but the node's.
  bool operator==(const LentRoom&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const LentRoom& room) {
    return Hash::combine(std::move(hash), room.state, room.left);
  }
};

/// A node's rows, with the host and the own links that they have in common.
struct NodeState {
  std::shared_ptr<const NodeProfile> profile;  // Equal profiles are one object.
  bool healthy = true;
  bool cordoned = false;
  Liveness liveness = Liveness::alive;
  HostResources free;  // Less what is booked, and less the foreign use below.
  Milli foreign_cpu;
  Bytes foreign_memory;
  std::vector<CardRow> cards;
  std::vector<LinkState> own_links;

  std::optional<LentRoom> lent;
  // Of its tenants. Each list is sorted.
  std::vector<Camp> camps;                    // Under the rules about nodes.
  std::vector<std::vector<Camp>> card_camps;  // Under the rules about cards.
  bool operator==(const NodeState&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const NodeState& state) {
    return Hash::combine(std::move(hash), state.profile, state.free.cpu, state.free.memory,
                         state.free.named, state.cards, state.own_links,
                         state.lent ? absl::HashOf(*state.lent) : 0);
  }
};

/// It points into the node's profile.
Room room_of(const NodeState& node);
/// What the node would have with no task.
HostAmounts total_of(const NodeState& node);

struct NodeView {
  const NodeProfile& profile;
  const NodeState& state;
  const Room& room;                  // That of `state`.
  std::span<const LinkState> links;  // As `profile.links`; empty for a task that uses no link.
};

struct CardView {
  const CardProfile& profile;
  const CardRow& row;
  const NodeState* node = nullptr;  // For filters.
};

}  // namespace weir
