// Takes a node back for its owner: it throttles, then migrates or evicts, within the grace.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>
#include "core/cluster/losses.hpp"
#include "core/cluster/state.hpp"
#include "core/lending/sizing.hpp"

namespace weir {

/// One look at one node. It touches no task on any other.
class Reclaimer {
 public:
  /// It applies and adds its own effects, and adds its evictions to `losses`. It leaves the tasks
  /// alone that are there already.
  Reclaimer(ClusterState& state, const NodeAccount& node, std::vector<Effect>& effects,
            std::vector<Loss>& losses)
      : state_(state), node_(node), effects_(effects), losses_(losses) {}

  /// Sets the node's loan and its throttles. Returns when to look again, if it reclaims.
  std::optional<EngineTime> settle(Sizing sizing, const OwnerUse* owner, Duration grace);
  /// After a `settle` that has returned a time: migrates or evicts those whose time has come.
  void clear();
  /// For a node whose cluster no longer has a lease.
  void end_loan();

 private:
  using Bookings = std::vector<const Booking*>;

  /// By how much borrowers hold more than they may.
  struct Excess {
    Amounts amounts;
    std::set<std::string> cards;  // That they share with the owner, and that are full.
    [[nodiscard]] bool any() const { return !amounts.empty() || !cards.empty(); }
  };

  /// Why the node is reclaimed, and how fast.
  struct Strain {
    std::string why;
    std::int32_t throttle = 100;
    // From the start of the reclaim.
    Duration move_after{};
    Duration evict_after{};
    Duration last{};  // Even a task that is migrating is evicted then.
  };

  [[nodiscard]] Bookings borrowers() const;
  [[nodiscard]] Excess excess_of(const Bookings& bookings, const Units& limit) const;
  /// For a node that no longer lends.
  [[nodiscard]] std::optional<Strain> closing_of(const Loan& loan) const;
  /// For an owner that needs room, or suffers.
  [[nodiscard]] std::optional<Strain> strain_of(const Sizing& sizing, const Bookings& all) const;
  [[nodiscard]] Strain strain_by(const Excess& excess, const Sizing& sizing,
                                 const Bookings& all) const;
  /// The cheapest that leave no excess.
  [[nodiscard]] Bookings to_shed(Bookings staying, const Units& limit) const;
  [[nodiscard]] Bookings leavers(Reclaim& reclaim, const Bookings& all) const;
  void set_loan(std::optional<Loan> loan, std::string message);
  void throttle(const Bookings& all, std::int32_t percent, const std::string& why);
  void remove(const Booking& booking, const Strain& strain, Duration passed);

  ClusterState& state_;
  const NodeAccount& node_;
  std::vector<Effect>& effects_;
  std::vector<Loss>& losses_;
  const OwnerUse* owner_ = nullptr;
  Sizing sizing_;
  std::optional<Strain> strain_;
  std::optional<Strain> closing_;
  Duration grace_{};
  Duration saving_{};  // The part of the grace that an evicted task has to save its work.
};

}  // namespace weir
