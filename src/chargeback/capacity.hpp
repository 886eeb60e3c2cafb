// What the fleet has for its pools at each tick, counted as the engine counts it.
#pragma once

#include <map>
#include <string>

#include "core/cluster/supply.hpp"

namespace weir {
struct Image;
}

namespace weir::chargeback {

class Capacity {
 public:
  /// `image` is the state before the first effect, or null.
  explicit Capacity(const Image* image);

  void apply(const Effect& effect);
  [[nodiscard]] Amounts total();

 private:
  /// Its ledger hears only of nodes and links.
  struct Cluster {
    ClusterLedger ledger;
    Supply supply;
    Amounts total;
  };

  std::map<std::string, Cluster> clusters_;
};

}  // namespace weir::chargeback
