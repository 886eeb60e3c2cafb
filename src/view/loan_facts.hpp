// The virtual nodes of a shard.
#pragma once

#include <functional>
#include "core/fleet/mirror.hpp"

namespace weir::view {

struct LoanFacts {
  const ClusterState* state = nullptr;
  const NodeAccount* node = nullptr;
  const Loan* loan = nullptr;

  [[nodiscard]] Amounts borrowed() const;
  /// Of every resource of the node, also those that the lease leaves alone. Empty unless it lends.
  [[nodiscard]] Amounts size() const;
};

void each_loan(Mirror& mirror, const std::function<void(const LoanFacts&)>& visit);

}  // namespace weir::view
