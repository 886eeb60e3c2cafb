#include "connectors/host/counters.hpp"

#include <net/if.h>
#include <netlink/route/class.h>
#include <netlink/route/qdisc.h>

#include <array>
#include <fstream>
#include <sstream>

#include "connectors/host/shaper.hpp"
#include "connectors/host/system.hpp"

namespace weir::host {
namespace {

std::optional<std::int64_t> number_after(const std::optional<std::string>& text,
                                         std::string_view mark) {
  const std::size_t at = text ? text->find(mark) : std::string::npos;
  std::int64_t number = 0;
  return at != std::string::npos && std::istringstream{text->substr(at + mark.size(), 32)} >> number
             ? std::optional{number}
             : std::nullopt;
}

std::optional<Duration> busy_time() {
  std::ifstream in{"/proc/stat"};
  std::string name;
  std::int64_t user = 0, nice = 0, system = 0, idle = 0, waiting = 0, irq = 0, soft = 0, stolen = 0;
  if (!(in >> name >> user >> nice >> system >> idle >> waiting >> irq >> soft >> stolen)) {
    return std::nullopt;
  }
  return Duration{std::chrono::seconds{1}} / sysconf(_SC_CLK_TCK) *
         (user + nice + system + irq + soft + stolen);
}

/// The first line is of the time in which some task was stalled.
std::optional<Duration> stalled_time(const std::string& resource) {
  const auto total = number_after(read_text("/proc/pressure/" + resource), "total=");
  return total ? std::optional{Duration{*total}} : std::nullopt;
}

/// A task that sends more than it has booked fills its own class, and that is no congestion. The
/// classes are read after the root and may have changed since, so what is left counts only beyond
/// what they hold.
void read_queue(const Netlink& netlink, rtnl_tc* root, agent::LinkCounters& link) {
  link.backlog = rtnl_tc_get_stat(root, RTNL_TC_BACKLOG);
  link.queue_drops = rtnl_tc_get_stat(root, RTNL_TC_DROPS);
  link.queue_shape = rtnl_tc_get_handle(root);
  if (link.queue_shape != own_qdisc) {
    return;
  }
  std::uint64_t held = 0;
  each_in<rtnl_tc>(netlink.dump("read the classes", rtnl_class_alloc_cache, link.index),
                   [&](rtnl_tc* task) {
                     held += rtnl_tc_get_stat(task, RTNL_TC_BACKLOG);
                     link.limit_drops += rtnl_tc_get_stat(task, RTNL_TC_DROPS);
                     link.queue_shape = (link.queue_shape * 31) + rtnl_tc_get_handle(task);
                   });
  link.backlog = link.backlog > 2 * held ? link.backlog - held : 0;
}

}  // namespace

agent::HostCounters read_load() {
  constexpr std::int64_t kibibyte = 1024;
  agent::HostCounters host{.at = steady_now(),
                           .cpu_busy = busy_time(),
                           .cpu_stalled = stalled_time("cpu"),
                           .memory_stalled = stalled_time("memory"),
                           .io_stalled = stalled_time("io")};
  const std::optional<std::string> memory = read_text("/proc/meminfo");
  const auto total = number_after(memory, "MemTotal:");
  const auto available = number_after(memory, "MemAvailable:");
  if (total && available && *total >= *available) {
    host.memory_used = Bytes{(*total - *available) * kibibyte};
  }
  return host;
}

std::map<std::string, agent::LinkCounters> read_links(const Netlink& netlink,
                                                      const std::vector<agent::Nic>& nics) {
  std::map<std::string, agent::LinkCounters> links;
  const auto queues = netlink.dump("read the queues", rtnl_qdisc_alloc_cache);
  for (const agent::Nic& nic : nics) {
    const Held<rtnl_link> found = netlink.find_link(nic.link.interface);
    if (!found) {
      continue;
    }
    const auto stat = [&](rtnl_link_stat_id_t id) { return rtnl_link_get_stat(found.get(), id); };
    agent::LinkCounters& link = links[nic.link.interface] = {
        .index = rtnl_link_get_ifindex(found.get()),
        .up = (rtnl_link_get_flags(found.get()) & IFF_RUNNING) != 0,
        .received = {stat(RTNL_LINK_RX_BYTES), stat(RTNL_LINK_RX_PACKETS),
                     stat(RTNL_LINK_RX_DROPPED) + stat(RTNL_LINK_RX_MISSED_ERR)},
        .sent = {stat(RTNL_LINK_TX_BYTES), stat(RTNL_LINK_TX_PACKETS), stat(RTNL_LINK_TX_DROPPED)}};
    if (const Held<rtnl_qdisc> root{
            rtnl_qdisc_get_by_parent(queues.get(), link.index, TC_H_ROOT)}) {
      read_queue(netlink, TC_CAST(root.get()), link);
    }
  }
  return links;
}

}  // namespace weir::host
