// What each pool has reserved under one policy, on a fleet of a given size.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/sharing/pool_tree.hpp"

namespace weir::chargeback {

/// The root is "" throughout.
class Reservations {
 public:
  Reservations() = default;
  Reservations(const PoolTree& tree, const Amounts& fleet);

  /// Who pays for a job that names this pool: the nearest configured pool at or above it. With
  /// none the name stays, since the root has no reservation to offer and would only hide it.
  [[nodiscard]] std::string_view payer(std::string_view pool) const;

  /// For the pool and all beneath it.
  [[nodiscard]] Sum of_subtree(std::string_view pool, std::string_view resource) const;
  /// For the jobs in the pool itself: what it has not passed on to its children.
  [[nodiscard]] Sum of_pool(std::string_view pool, std::string_view resource) const;

  bool operator==(const Reservations&) const = default;

 private:
  struct Reserved {
    Amounts subtree;
    Amounts direct;

    bool operator==(const Reserved&) const = default;
  };

  std::map<std::string, Reserved, std::less<>> pools_;
};

}  // namespace weir::chargeback
