// What has been freed on each node in this tick, and how much of that is still free.
#pragma once

#include <map>
#include <vector>

#include "core/cluster/ledger.hpp"

namespace weir {

/// Once the freed room has been taken again, the classes that wait for it need not be tried.
class Gains {
 public:
  /// For a booking that is about to end.
  void note(const NodeAccount& node);
  /// Relief that is not counted by node, and so lasts to the end of the tick.
  void note(Reliefs reliefs) { lasting_ |= reliefs; }
  void clear();

  Reliefs left(const ClusterLedger& ledger);

 private:
  struct Before {
    HostResources booked;
    std::vector<CardAccount> cards;
  };

  static Reliefs gained(const Before& before, const NodeAccount& now);

  std::map<NodeId, Before> nodes_;
  Reliefs lasting_;
};

}  // namespace weir
