// A flow's address on the host that serves it, and its route on a gateway.
#pragma once

#include <map>

#include "agent/flow.hpp"
#include "connectors/host/netlink.hpp"

namespace weir::host {

/// On the loopback interface, under a label of the agent's. One that was there before stays.
void add_address(const Netlink& netlink, agent::Ipv4 address);
void remove_address(const Netlink& netlink, agent::Ipv4 address);

/// The next hop of each flow. The agent's routes are those with its protocol number.
std::map<agent::Ipv4, agent::Ipv4> own_routes(const Netlink& netlink);
/// With `replace` it is one step, in which no packet finds the flow without a route.
void set_route(const Netlink& netlink, agent::Ipv4 flow, agent::Ipv4 via, bool replace);
void remove_route(const Netlink& netlink, agent::Ipv4 flow, agent::Ipv4 via);

}  // namespace weir::host
