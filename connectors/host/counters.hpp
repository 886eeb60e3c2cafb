// Reads the kernel's counters: links and queues by netlink, and the host's load from /proc.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/measure.hpp"
#include "connectors/host/netlink.hpp"

namespace weir::host {

/// All but the links.
agent::HostCounters read_load();
/// By interface.
std::map<std::string, agent::LinkCounters> read_links(const Netlink& netlink,
                                                      const std::vector<agent::Nic>& nics);

}  // namespace weir::host
