// Starts the migration of one task, if the rules against storms allow it and there is a place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cluster/state.hpp"

namespace weir {

/// Why a task was not moved.
struct Hindrance {
  enum class Kind : std::uint8_t {
    never,     // It is not migratable, or migration is turned off.
    later,     // A pause or a cooldown.
    budget,    // It is next, once other migrations have ended.
    no_place,  // Nowhere is good enough.
  };

  Kind kind = Kind::never;
  std::string text;
};

/// What the new place must offer. The copy ends before the task's traffic starts there, so the
/// larger of the two counts, not their sum.
Demand demand_at_target(const Booking& booking, double margin, BitsPerSecond copy);

class Mover {
 public:
  /// Each migration's first effect is applied to `state` and added to `effects`.
  Mover(ClusterState& state, std::vector<Effect>& effects) : state_(state), effects_(effects) {}

  /// What stands in the way before any place is looked for. A drain skips the cooldown, but not
  /// the back-off after an abort.
  [[nodiscard]] std::optional<Hindrance> hindrance(const Booking& booking, bool drain) const;

  /// To a place that is off `link`, and better than the task needs by the policy's margin.
  std::optional<Hindrance> move_off(const Booking& booking, const LinkKey& link, std::string why);
  /// To any place that fits.
  std::optional<Hindrance> move_anywhere(const Booking& booking, std::string why);

  /// Returns the PRECOPY of a move to any place that fits, if there is one, and does not apply it.
  /// The target is booked on trial and added to `booked`, and the move counts against the budgets.
  std::optional<Effect> suppose_move(const Booking& booking, std::string why,
                                     std::vector<Effect>& booked);
  /// For supposed moves whose targets have been taken back.
  void forget_supposed() { supposed_.clear(); }

  /// The places that `move_off` chooses from or, with no link, `move_anywhere`.
  Survey survey(const Booking& booking, const LinkKey* shunned);

 private:
  /// Why places that would fit were not taken.
  struct Bars {
    bool same_link = false;
    bool over_budget = false;
    bool layout = false;
    bool unanswered = false;
  };

  std::optional<Hindrance> move(const Booking& booking, const LinkKey* shunned, std::string why);
  [[nodiscard]] Effect precopy(const Booking& booking, Found found, std::string why,
                               bool troubled) const;
  [[nodiscard]] Demand demand_for(const Booking& booking, const LinkKey* shunned) const;
  [[nodiscard]] Preference preference_for(const Booking& booking, const LinkKey* shunned,
                                          Bars& bars) const;
  [[nodiscard]] BitsPerSecond copy_rate(const Booking& booking) const;
  /// Migrations under way that have an end for which `counts` holds.
  template <typename Counts>
  [[nodiscard]] std::int64_t under_way(Counts counts) const;
  [[nodiscard]] bool at_budget(const LinkKey& link) const;

  ClusterState& state_;
  std::vector<Effect>& effects_;
  std::vector<std::pair<const Booking*, const Booking*>> supposed_;  // Source and target.
};

}  // namespace weir
