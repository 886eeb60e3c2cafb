// Weir's own load on each link and host, which samples include and must not count twice.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "core/channel/own_use.hpp"
#include "core/cluster/ledger.hpp"
#include "core/model/tick.hpp"
#include "core/node/node.hpp"

namespace weir {

/// A task's traffic is the rate last reported for it or, without one, its confirmed booking. What
/// it sends beyond its booking and its burst room counts as foreign, since nothing covers it.
class OwnLoad {
 public:
  /// Takes in that a booking is confirmed, or that its copy has begun or ended.
  void follow(const Booking& booking, const Context& context);
  void free(const Booking& booking, const Context& context);
  /// Takes the task rates in a node's sample. A rate that is not repeated lapses after a window.
  /// Returns the tasks whose use has just climbed from half to nine tenths within two cycles.
  std::vector<BookingId> report(const ClusterLedger& ledger, const NodeAccount& node,
                                const Sample& sample, WallTime at, const Context& context);
  void forget(const LinkKey& link) { links_.erase(link); }
  void forget(NodeId node) { hosts_.erase(node); }

  [[nodiscard]] BitsPerSecond traffic(const LinkKey& link, WallTime at) const;
  [[nodiscard]] BitsPerSecond traffic(const Booking& booking) const;
  [[nodiscard]] HostUse host(NodeId node, WallTime at) const;

  WEIR_FIELDS(flows_, links_, hosts_)

 private:
  struct Flow {
    BitsPerSecond counted;
    WallTime since = WallTime::min();
    std::optional<WallTime> reported;
    BitsPerSecond copy;
    bool confirmed = false;
    bool has_sent = false;
    std::optional<WallTime> last_low;  // When it last used half its bandwidth or less.

    WEIR_FIELDS(counted, since, reported, copy, confirmed, has_sent, last_low)
  };
  struct Host {
    OwnUse<Milli> cpu;
    OwnUse<Bytes> memory;
    std::int32_t reported_flows = 0;

    WEIR_FIELDS(cpu, memory, reported_flows)
  };

  static bool climbs(Flow& flow, double use, WallTime at, Duration cycle);
  void count_host(const Booking& booking, std::int32_t sign, const Context& context);
  void count(const Booking& booking, BitsPerSecond rate, WallTime at, const Context& context);

  absl::flat_hash_map<BookingId, Flow> flows_;
  absl::flat_hash_map<LinkKey, OwnUse<BitsPerSecond>> links_;
  absl::flat_hash_map<NodeId, Host> hosts_;
};

}  // namespace weir
