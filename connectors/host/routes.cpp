#include "connectors/host/routes.hpp"

#include <fmt/format.h>
#include <netlink/route/addr.h>
#include <netlink/route/route.h>

namespace weir::host {
namespace {

using agent::Ipv4;

constexpr std::uint8_t own_protocol = 87;  // 'W'. No routing daemon has it.
constexpr const char* own_label = "lo:weir";
constexpr int loopback_index = 1;

Held<rtnl_addr> flow_address(Ipv4 address) {
  Held<rtnl_addr> made{rtnl_addr_alloc()};
  rtnl_addr_set_ifindex(made.get(), loopback_index);
  rtnl_addr_set_local(made.get(), netlink_address(address).get());
  rtnl_addr_set_label(made.get(), own_label);
  // With a wider scope, the host might send its own traffic from there.
  rtnl_addr_set_scope(made.get(), RT_SCOPE_HOST);
  return made;
}

Held<rtnl_route> flow_route(Ipv4 flow, Ipv4 via) {
  Held<rtnl_route> route{rtnl_route_alloc()};
  rtnl_route_set_dst(route.get(), netlink_address(flow).get());
  rtnl_route_set_protocol(route.get(), own_protocol);
  rtnl_nexthop* hop = rtnl_route_nh_alloc();
  rtnl_route_nh_set_gateway(hop, netlink_address(via).get());
  rtnl_route_add_nexthop(route.get(), hop);  // It takes the hop over.
  return route;
}

}  // namespace

void add_address(const Netlink& netlink, Ipv4 address) {
  const int result = rtnl_addr_add(netlink.get(), flow_address(address).get(), NLM_F_EXCL);
  Netlink::check(result == -NLE_EXIST ? 0 : result, "take the address " + to_text(address));
}

void remove_address(const Netlink& netlink, Ipv4 address) {
  Netlink::check_removal(rtnl_addr_delete(netlink.get(), flow_address(address).get(), 0),
                         "give up the address " + to_text(address));
}

std::map<Ipv4, Ipv4> own_routes(const Netlink& netlink) {
  std::map<Ipv4, Ipv4> routes;
  each_in<rtnl_route>(
      netlink.dump("read the routes", rtnl_route_alloc_cache, AF_INET, 0), [&](rtnl_route* route) {
        if (rtnl_route_get_protocol(route) == own_protocol &&
            rtnl_route_get_nnexthops(route) == 1) {
          routes.emplace(ipv4_of(rtnl_route_get_dst(route)),
                         ipv4_of(rtnl_route_nh_get_gateway(rtnl_route_nexthop_n(route, 0))));
        }
      });
  return routes;
}

void set_route(const Netlink& netlink, Ipv4 flow, Ipv4 via, bool replace) {
  const std::string what = fmt::format("route flow {} by {}", to_text(flow), to_text(via));
  const int result = rtnl_route_add(netlink.get(), flow_route(flow, via).get(),
                                    replace ? NLM_F_REPLACE : NLM_F_EXCL);
  if (result == -NLE_EXIST) {
    throw std::runtime_error(
        fmt::format("cannot {}: it has a route that the agent did not make", what));
  }
  Netlink::check(result, what);
}

void remove_route(const Netlink& netlink, Ipv4 flow, Ipv4 via) {
  Netlink::check_removal(rtnl_route_delete(netlink.get(), flow_route(flow, via).get(), 0),
                         "remove the route of flow " + to_text(flow));
}

}  // namespace weir::host
