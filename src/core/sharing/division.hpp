// How a pool divides its amount of one resource among its children: max-min fairness by share.
#pragma once

#include <span>
#include <vector>

namespace weir {

struct Stake {
  double demand = 0;  // At most the limit.
  double reservation = 0;
  double limit = 0;  // May be infinite.
  double share = 1;
};

/// 1. Each takes the lesser of its demand and its reservation.
/// 2. The rest goes by share to those that want more. Those of share 0 split what these leave.
/// 3. What is still left is spread by share, up to the limits.
std::vector<double> divide(double amount, std::span<const Stake> stakes);

}  // namespace weir
