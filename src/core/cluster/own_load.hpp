// Weir's own load on each link and host, which samples include and must not count twice.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "core/channel/own_use.hpp"
#include "core/cluster/ledger.hpp"
#include "core/model/tick.hpp"
#include "core/node/node.hpp"

namespace weir {

/// A task's traffic is the rate last reported for it or, without one, its confirmed booking. What
/// it sends beyond its booking counts as foreign, since the booking does not cover it.
class OwnLoad {
 public:
  void confirm(const Booking& booking, const Context& context);
  void free(const Booking& booking, const Context& context);
  /// Takes the task rates in a node's sample. A rate that is not repeated lapses after a window.
  void report(const ClusterLedger& ledger, const NodeAccount& node, const Sample& sample,
              WallTime at, const Context& context);
  void forget(const LinkKey& link) { links_.erase(link); }
  void forget(NodeId node) { hosts_.erase(node); }

  [[nodiscard]] BitsPerSecond traffic(const LinkKey& link, WallTime at) const;
  [[nodiscard]] HostUse host(NodeId node, WallTime at) const;

 private:
  struct Flow {
    BitsPerSecond counted;
    WallTime since = WallTime::min();
    std::optional<WallTime> reported;
  };
  struct Host {
    OwnUse<Milli> cpu;
    OwnUse<Bytes> memory;
    std::int32_t reported_flows = 0;
  };

  void count_host(const Booking& booking, std::int32_t sign, const Context& context);
  void count(const Booking& booking, BitsPerSecond rate, WallTime at, const Context& context);

  absl::flat_hash_map<BookingId, Flow> flows_;
  absl::flat_hash_map<LinkKey, OwnUse<BitsPerSecond>> links_;
  absl::flat_hash_map<NodeId, Host> hosts_;
};

}  // namespace weir
