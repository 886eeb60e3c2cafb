// A cluster's part of the ledger: its nodes and links, their health, and what is booked on them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/cluster/directory.hpp"
#include "core/cluster/holds.hpp"
#include "core/model/effect.hpp"

namespace weir {

struct LinkKey {
  static constexpr NodeId shared = 0;

  NodeId node = shared;
  std::string name;

  auto operator<=>(const LinkKey&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const LinkKey& key) {
    return Hash::combine(std::move(hash), key.node, key.name);
  }

  WEIR_FIELDS(node, name)
};

inline LinkKey key_of(NodeId node, const LinkName& link) {
  return {link.shared ? LinkKey::shared : node, link.name};
}

/// A booking's part in a migration. A source is `leaving` until it is freed.
enum class Role : std::uint8_t { settled, leaving, arriving };

std::string_view to_text(Role role);

struct Booking {
  BookingId id = 0;
  std::shared_ptr<const JobSpec> job;  // As it was at the placement.
  AttemptId attempt;
  NodeId node = 0;
  Placement placement;
  std::vector<LinkKey> links;
  bool confirmed = false;
  bool releasing = false;
  BitsPerSecond burst_room;
  bool bursty = false;
  bool stuck = false;

  Role role = Role::settled;
  bool in_doubt = false;  // A source whose CUTOVER is unanswered.
  BitsPerSecond copy;     // While its migration copies state.
  EngineTime next_move;
  std::int32_t aborts = 0;
  std::vector<std::string> failed_targets;  // Nodes, the latest last.
  std::int32_t other_leg = 0;               // While it is not settled.
  std::int32_t futile_moves = 0;            // As in the Move that led here.
  bool migratable = false;                  // As the job is now.
  EngineTime since;                         // When its task was confirmed or, until then, placed.
  bool overdue = false;                     // Its `release` has had to be repeated.
  std::int32_t throttle = 100;              // Percent of its speed.
  EngineTime throttled_at;
  /// Until then it is not preempted, since it has spent its slack on waiting for a better hour.
  std::optional<EngineTime> sheltered;

  /// What is kept free on its links beside its bandwidth. At a target, that covers the copy.
  [[nodiscard]] BitsPerSecond spare() const;
  [[nodiscard]] std::optional<AttemptId> other_end() const;
  /// Whether no change to its node or its links ends it: its supervisor judges those.
  [[nodiscard]] bool stands_firm() const { return confirmed && job->supervised; }
  [[nodiscard]] const Resources& resources() const { return job->demand.resources; }

  WEIR_FIELDS(id, job, attempt, node, placement, links, confirmed, releasing, burst_room, bursty,
              stuck, role, in_doubt, copy, next_move, aborts, failed_targets, other_leg,
              futile_moves, migratable, since, overdue, throttle, throttled_at, sheltered)
};

/// Outlives the link's registration for as long as anything is booked on it.
struct LinkAccount {
  BitsPerSecond rate;  // Zero while it is not registered.
  bool healthy = true;
  BitsPerSecond booked;
  BitsPerSecond spare;
  std::set<BookingId> bookings;

  WEIR_FIELDS(rate, healthy, booked, spare, bookings)
};

struct CardAccount {
  Milli share;
  Bytes memory;
  std::int64_t queues = 0;
  std::int32_t tenants = 0;
  bool healthy = true;
  bool cordoned = false;

  void add(const CardGrant& grant, std::int32_t sign);

  WEIR_FIELDS(share, memory, queues, tenants, healthy, cordoned)
};

struct NodeAccount {
  NodeId id = 0;
  std::shared_ptr<const NodeSpec> spec;
  bool healthy = true;
  bool cordoned = false;
  Liveness liveness = Liveness::alive;
  HostResources booked;
  std::vector<CardAccount> cards;  // As `spec->cards`.
  std::set<BookingId> bookings;

  WEIR_FIELDS(id, spec, healthy, cordoned, booked, cards, bookings, liveness)
};

void add(HostResources& sum, const HostResources& part, std::int32_t sign);

class ClusterLedger {
 public:
  /// Ignores effects that are not a cluster's, and those on a booking that went with its node.
  void apply(const Effect& effect, EngineTime now);

  /// For the latest bookings, once they are freed again, where the journal will not hold them.
  void reuse_ids(std::size_t count) { last_booking_ -= count; }

  // Each of these returns null where there is none.
  [[nodiscard]] const NodeAccount* find_node(const std::string& name) const;
  [[nodiscard]] const NodeAccount* find_node(NodeId id) const;
  [[nodiscard]] const LinkAccount* find_link(const LinkKey& key) const;
  [[nodiscard]] const Booking* find_booking(const JobKey& job, AttemptId attempt) const;
  [[nodiscard]] const Booking* find_booking(BookingId id) const;
  [[nodiscard]] const Loan* find_loan(NodeId node) const;

  [[nodiscard]] const NodeAccount& node(NodeId id) const { return nodes_.at(id); }
  [[nodiscard]] const Booking& booking(BookingId id) const { return bookings_.at(id); }

  [[nodiscard]] std::int64_t node_count() const { return std::ssize(nodes_); }
  [[nodiscard]] const std::shared_ptr<const PriceList>& prices() const { return prices_; }
  [[nodiscard]] std::int64_t booked_since_prices() const {
    return static_cast<std::int64_t>(last_booking_ - priced_at_);
  }
  /// The part of all its bookings so far that have ended.
  [[nodiscard]] double turnover() const {
    return static_cast<double>(last_booking_ - bookings_.size()) /
           static_cast<double>(std::max<BookingId>(last_booking_, 1));
  }
  [[nodiscard]] bool has_loans() const { return !loans_.empty(); }
  [[nodiscard]] const Holds& holds() const { return holds_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }

  /// The bookings that are not settled.
  [[nodiscard]] const std::set<BookingId>& moving() const { return moving_; }

  [[nodiscard]] const std::vector<NodeId>& all_nodes() const { return node_order_; }
  // These cost the size of the cluster, and are in a canonical order.
  [[nodiscard]] std::vector<LinkKey> all_links() const;
  [[nodiscard]] std::string describe() const;

  WEIR_FIELDS(nodes_, links_, bookings_, last_node_, last_booking_, holds_, prices_, priced_at_,
              loans_)
  void reindex();

 private:
  void set_node(const std::shared_ptr<const NodeSpec>& spec);
  void remove_node(const std::string& name);
  void remove_link(const LinkKey& key);
  void set_health(const HealthSet& health);
  void set_cordon(const CordonSet& cordon);
  void set_loan(const LoanSet& set);
  void set_liveness(const LivenessSet& set);
  Booking& book(std::shared_ptr<const JobSpec> job, AttemptId attempt, const Placement& placement);
  void migrate(const JobKey& job, const Migrated& migrated);
  void hold(const JobKey& job, const RoomHeld& held);
  void end_migration(Booking& end);
  /// Changes a booking, if there is one, and keeps its links' spare room and `moving_` right.
  template <typename Edit>
  void edit(Booking* booking, Edit change);
  void free(BookingId id);
  Booking* booking_of(const JobKey& job, AttemptId attempt);
  static void debit_cards(NodeAccount& node, const Booking& booking, std::int32_t sign);

  absl::flat_hash_map<std::string, NodeId> node_ids_;
  absl::node_hash_map<NodeId, NodeAccount> nodes_;
  std::vector<NodeId> node_order_;  // The keys of `nodes_`, sorted.
  absl::node_hash_map<LinkKey, LinkAccount> links_;
  absl::flat_hash_map<std::pair<JobKey, AttemptId>, BookingId> booking_ids_;
  absl::node_hash_map<BookingId, Booking> bookings_;
  std::set<BookingId> moving_;
  NodeId last_node_ = 0;
  BookingId last_booking_ = 0;
  Holds holds_;
  std::shared_ptr<const PriceList> prices_ = std::make_shared<const PriceList>();
  BookingId priced_at_ = 0;
  absl::node_hash_map<NodeId, Loan> loans_;
  Directory directory_;
};

}  // namespace weir
