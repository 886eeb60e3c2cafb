// The agent's nftables: mirrors on a gateway, and counters of a flow's packets on a host.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "agent/machine.hpp"

struct nft_ctx;

namespace weir::host {

/// Whichever of the two next hops a packet is routed to, the other gets a copy. So the rules stay
/// as they are through a cutover, and the change of the route is its only step.
struct Mirror {
  agent::Ipv4 flow;
  agent::Ipv4 low;
  agent::Ipv4 high;

  auto operator<=>(const Mirror&) const = default;
};

/// Its rules hold no text from a job. Safe from any thread.
class PacketFilter {
 public:
  explicit PacketFilter(std::uint16_t beacon_port) : beacon_port_(beacon_port) {}

  /// In one transaction.
  void set_mirrors(const std::set<Mirror>& mirrors);

  /// `interface` is the index of the one that they come in by; 0 for any.
  void start_counting(const agent::Arrivals& counted, int interface,
                      const std::filesystem::path& cgroup_folder);
  std::uint64_t count(std::uint16_t number);
  void stop_counting(std::uint16_t number);

 private:
  std::string run(const std::string& commands, std::string_view what);

  std::uint16_t beacon_port_;
  std::mutex mutex_;
  std::unique_ptr<nft_ctx, void (*)(nft_ctx*)> context_{nullptr, nullptr};  // Made when needed.
};

}  // namespace weir::host
