#include "connectors/host/netlink.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "connectors/host/system.hpp"

namespace weir::host {

Netlink::Netlink() : socket_(nl_socket_alloc()) {
  check(nl_connect(get(), NETLINK_ROUTE), "open a netlink socket");
}

void Netlink::check(int result, std::string_view what) {
  if (result == -NLE_PERM || result == -NLE_NOACCESS) {
    fail(what, EPERM, "CAP_NET_ADMIN");
  }
  if (result < 0) {
    throw std::runtime_error(fmt::format("cannot {}: {}", what, nl_geterror(result)));
  }
}

void Netlink::check_removal(int result, std::string_view what) {
  if (result != -NLE_OBJ_NOTFOUND && result != -NLE_NODEV && result != -NLE_NOADDR) {
    check(result, what);
  }
}

Held<rtnl_link> Netlink::find_link(const std::string& name) const {
  rtnl_link* link = nullptr;
  check_removal(rtnl_link_get_kernel(get(), 0, name.c_str(), &link), "read interface " + name);
  return Held<rtnl_link>{link};
}

Held<rtnl_link> Netlink::link(const std::string& name) const {
  Held<rtnl_link> found = find_link(name);
  if (!found) {
    throw std::runtime_error(fmt::format("interface {} has vanished", name));
  }
  return found;
}

Held<nl_addr> netlink_address(agent::Ipv4 address) {
  const std::uint32_t raw = htonl(address.bits);
  return Held<nl_addr>{nl_addr_build(AF_INET, &raw, sizeof raw)};
}

agent::Ipv4 ipv4_of(const nl_addr* address) {
  std::uint32_t raw = 0;
  if (address != nullptr && nl_addr_get_len(address) == sizeof raw) {
    std::memcpy(&raw, nl_addr_get_binary_addr(address), sizeof raw);
  }
  return {ntohl(raw)};
}

}  // namespace weir::host
