// The tasks that a plan has picked so far to make way. The cluster looks as if they had gone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/cluster/order.hpp"
#include "core/cluster/state.hpp"

namespace weir {

/// It is a stack, and leaves no trace when it ends.
class Selection {
 public:
  /// `kind` says who may be picked: for `evicting`, tasks that the order has a ground against and
  /// that have had their `min_runtime`; for `pending`, younger ones too; for `waiting`, any that
  /// will end by themselves. Tasks that are being released always may.
  Selection(ClusterState& state, const Order& order, HoldKind kind);
  ~Selection() { shrink_to(0); }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  /// False if no task of that pool may be picked.
  [[nodiscard]] bool may_find_in(const std::string& pool) const;
  /// What picking the booking would come to now; none if it may not be picked.
  [[nodiscard]] std::optional<Victim> victim_for(const Booking& booking);
  /// Returns whether it could. A gang that has no task to spare is picked whole.
  bool pick(const Booking& booking);
  void shrink_to(std::size_t size);

  [[nodiscard]] std::size_t size() const { return victims_.size(); }
  [[nodiscard]] std::span<const Victim> victims() const { return victims_; }
  /// The bookings of one victim, the one that it was picked by first.
  [[nodiscard]] const std::vector<const Booking*>& bookings(std::size_t index) const {
    return bookings_[index];
  }
  /// Those that the victims from `first` on were picked by.
  [[nodiscard]] std::vector<const Booking*> picks_from(std::size_t first) const;

  Draft draft;

 private:
  struct Crew {
    std::vector<const Booking*> members;
    std::int64_t picked = 0;
  };

  [[nodiscard]] bool is_out_of_reach(const Booking& booking) const;
  [[nodiscard]] bool is_shunned(const Booking& booking) const;
  std::optional<Victim> evictee(const Booking& booking);
  /// Whether the order is the work of a leased cluster's owner.
  [[nodiscard]] bool owns() const;
  [[nodiscard]] std::optional<Ground> ground(const JobSpec& victim, std::int64_t tasks) const;
  Crew& crew_of(const JobKey& job);
  void count(std::size_t index, std::int64_t sign);

  ClusterState& state_;
  const Order& order_;
  HoldKind kind_;
  std::vector<const Affinity*> affinities_;  // Of the order, and of the jobs with holds.
  std::vector<Victim> victims_;
  std::vector<std::vector<const Booking*>> bookings_;
  absl::flat_hash_map<JobKey, Crew> crews_;  // Of the jobs with several tasks, as they are met.
};

}  // namespace weir
