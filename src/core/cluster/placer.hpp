// Places one order: within its layout, at its tasks' homes, and a gang whole or not at all.
#pragma once

#include <cstddef>
#include <set>
#include <variant>

#include "core/cluster/lifting.hpp"
#include "core/cluster/neighbours.hpp"

namespace weir {

class Placer {
 public:
  Placer(ClusterState& state, const Order& order);

  /// Books the places, unless this is only a bid.
  OrderResult fill(bool bid_only);
  /// Every node's verdict on the order's first task or, where too few fit, on the first that does
  /// not. It leaves the bookings of those that do.
  Survey survey();

 private:
  /// The nodes that may be used; null for all.
  using Scope = const std::set<NodeId>*;

  OrderResult fill_any(std::size_t wanted);
  OrderResult fill_one_domain(const Topology& topology, std::size_t wanted);
  OrderResult fill_within(Scope scope, std::size_t wanted);
  std::variant<Found, Miss> find(std::size_t attempt, const Neighbours& neighbours, Scope scope);
  std::variant<Found, Miss> find_at_home(std::size_t attempt, const Neighbours& neighbours,
                                         Scope scope);
  void tell_peers(std::vector<Effect>& placed) const;
  [[nodiscard]] bool too_few(const OrderResult& result) const;

  ClusterState& state_;
  const Order& order_;
  Lifting lifting_;
  Neighbours neighbours_;   // As they were before the order.
  Scope chosen_ = nullptr;  // Of the best try.
};

}  // namespace weir
