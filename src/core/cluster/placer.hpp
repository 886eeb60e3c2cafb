// Places one order: within its layout, at its tasks' homes, and a gang whole or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <variant>

#include "core/cluster/domain.hpp"
#include "core/cluster/lifting.hpp"
#include "core/cluster/neighbours.hpp"

namespace weir {

class Placer {
 public:
  Placer(ClusterState& state, const Order& order);

  /// Books the places, unless this is only a bid.
  OrderResult fill(bool bid_only);
  /// Every node's verdict on the order's first task or, where too few fit, on the first that does
  /// not. The bookings of those that do count in it, and are then taken back.
  Survey survey();

 private:
  static constexpr std::int32_t any_standing = std::numeric_limits<std::int32_t>::min();

  /// Its places are booked.
  struct Try {
    OrderResult result;
    Scope scope = nullptr;
    std::size_t welcome = 0;  // Places on nodes that the job has nothing against.
    // Indices of attempts.
    std::size_t first_placed = 0;
    std::size_t first_missed = 0;

    /// `needed` is for one of the tasks that must go together.
    void note(std::size_t attempt, Merit merit, bool needed);
    void note(std::size_t attempt, Miss miss, bool roams);
  };

  Try fill_any(std::size_t wanted);
  Try fill_preferred(const std::string& label, std::size_t wanted);
  Try fill_best(const Scopes& scopes, std::size_t wanted,
                std::int32_t least_standing = any_standing);
  Try fill_within(Scope scope, std::size_t wanted, std::int32_t least_standing);
  /// The one with the best place for a task; null if none has any.
  Scope best_untried(const Scopes& scopes, const std::set<Scope>& tried,
                     std::int32_t least_standing);
  /// Places one task, and takes it back.
  Try probe(Scope scope, std::int32_t least_standing);
  /// Takes back all but so many.
  void keep_only(std::size_t count, std::vector<Effect>& placed);
  /// Whether its first places decide where all its other tasks may go.
  [[nodiscard]] bool binds() const;
  /// `welcome` is that of the try behind the bid. Unless it is all, a preference may have hidden
  /// room.
  void measure_room(Bid& bid, std::size_t welcome);
  void explain(Miss& miss, std::size_t fitted) const;
  std::variant<Found, Miss> find(std::size_t attempt, const Neighbours& neighbours, Scope scope);
  std::variant<Found, Miss> find_at_home(std::size_t attempt, const Neighbours& neighbours,
                                         Scope scope);
  void tell_peers(std::vector<Effect>& placed) const;
  [[nodiscard]] bool too_few(const OrderResult& result) const;

  ClusterState& state_;
  const Order& order_;
  Lifting lifting_;
  Neighbours neighbours_;  // As they were before the order.
  Scopes required_;
  std::optional<Scopes> preferred_;
  std::function<bool(const NodeAccount&)> admits_;  // Where set, the only nodes to look at.
};

}  // namespace weir
