#include "connectors/host/packet_filter.hpp"

#include <fmt/format.h>
#include <linux/netlink.h>
#include <nftables/libnftables.h>
#include <sys/socket.h>

#include <cerrno>
#include <charconv>

#include "connectors/host/system.hpp"

namespace weir::host {
namespace {

// Beacons are counted before the host's firewall, and the flow's packets once they are past it.
constexpr int before_firewall = -190;
constexpr int after_firewall = 190;

/// Deleting a table that is not there would fail the transaction.
std::string without_table(const std::string& table) {
  return fmt::format("add table ip {0}\ndelete table ip {0}\n", table);
}

/// It fails where a packet has no socket, or none in the cgroup. nftables finds a cgroup from a
/// fixed folder.
std::string socket_test(const std::string& cgroup, const std::filesystem::path& folder) {
  const std::filesystem::path levels = std::filesystem::path{cgroup}.lexically_normal();
  return cgroup.empty() ? "socket wildcard <= 1"
                        : fmt::format("socket cgroupv2 level {} \"{}\"",
                                      std::distance(levels.begin(), levels.end()),
                                      folder.lexically_relative("/sys/fs/cgroup").string());
}

std::string counting_table(std::uint16_t number) {
  return fmt::format("weir_watch_{}", number);
}

}  // namespace

std::string PacketFilter::run(const std::string& commands, std::string_view what) {
  const std::scoped_lock lock{mutex_};
  if (!context_) {
    // libnftables ends the process if it cannot open this.
    Descriptor{socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER), what}.close();
    context_ = {nft_ctx_new(NFT_CTX_DEFAULT), &nft_ctx_free};
    nft_ctx_buffer_output(context_.get());
    nft_ctx_buffer_error(context_.get());
  }
  const int result = nft_run_cmd_from_buffer(context_.get(), commands.c_str());
  std::string output = nft_ctx_get_output_buffer(context_.get());
  const std::string error = nft_ctx_get_error_buffer(context_.get());
  if (result != 0 && error.find("not permitted") != std::string::npos) {
    fail(what, EPERM, "CAP_NET_ADMIN");
  }
  if (result != 0) {
    throw std::runtime_error(
        fmt::format("cannot {}: nftables: {}", what, error.substr(0, error.find('\n'))));
  }
  return output;
}

/// A copy passes the chain again, where the kernel refuses to copy it a second time. The chain is
/// flushed and not replaced, since two chains would both be in force for a moment.
void PacketFilter::set_mirrors(const std::set<Mirror>& mirrors) {
  std::string commands = fmt::format(
      "add table ip weir_mirror\n"
      "add chain ip weir_mirror both {{ type filter hook postrouting priority 0; }}\n"
      "flush chain ip weir_mirror both\n"
      "add rule ip weir_mirror both udp dport {} accept\n",
      beacon_port_);
  for (const auto& [flow, low, high] : mirrors) {
    for (const auto& [routed, other] : {std::pair{low, high}, std::pair{high, low}}) {
      commands += fmt::format(
          "add rule ip weir_mirror both ip daddr {} ip protocol udp rt ip nexthop {} dup to {}\n",
          to_text(flow), to_text(routed), to_text(other));
    }
  }
  run(mirrors.empty() ? without_table("weir_mirror") : commands, "mirror flows");
}

void PacketFilter::start_counting(const agent::Arrivals& counted, int interface,
                                  const std::filesystem::path& cgroup_folder) {
  const bool beacons = counted.kind == agent::Packets::beacons;
  const std::string listens =
      counted.kind == agent::Packets::delivered ? socket_test(counted.cgroup, cgroup_folder) : "";
  const std::string table = counting_table(counted.number);
  run(without_table(table) +
          fmt::format("table ip {} {{\n  counter seen {{}}\n"
                      "  chain arrivals {{\n    type filter hook input priority {};\n"
                      "    {} ip daddr {} udp dport {} {} {} counter name seen\n  }}\n}}\n",
                      table, beacons ? before_firewall : after_firewall,
                      interface == 0 ? "" : fmt::format("iif {}", interface), to_text(counted.flow),
                      beacons ? "==" : "!=", beacon_port_, listens),
      "count the packets of flow " + to_text(counted.flow));
}

std::uint64_t PacketFilter::count(std::uint16_t number) {
  constexpr std::string_view mark = "packets ";
  const std::string listing =
      run(fmt::format("list counter ip {} seen", counting_table(number)), "read a flow's counter");
  const std::size_t at = listing.find(mark);
  std::uint64_t packets = 0;
  if (at == std::string::npos ||
      std::from_chars(&listing[at + mark.size()], listing.data() + listing.size(), packets).ec !=
          std::errc{}) {
    throw std::runtime_error("cannot read a flow's counter: nftables lists none");
  }
  return packets;
}

void PacketFilter::stop_counting(std::uint16_t number) {
  run(without_table(counting_table(number)), "remove a flow's counter");
}

}  // namespace weir::host
