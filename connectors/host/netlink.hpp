// A socket to the kernel's routing and queueing, and owning pointers to libnl's objects.
#pragma once

#include <netlink/cache.h>
#include <netlink/netlink.h>
#include <netlink/route/link.h>

#include <memory>
#include <string>
#include <string_view>

#include "agent/flow.hpp"

namespace weir::host {

struct Put {
  void operator()(nl_sock* socket) const { nl_socket_free(socket); }
  void operator()(nl_cache* cache) const { nl_cache_free(cache); }
  void operator()(nl_addr* address) const { nl_addr_put(address); }
  void operator()(void* object) const { nl_object_put(static_cast<nl_object*>(object)); }
};

template <typename Object>
using Held = std::unique_ptr<Object, Put>;

/// For one thread at a time.
class Netlink {
 public:
  Netlink();

  [[nodiscard]] nl_sock* get() const { return socket_.get(); }
  /// Null if there is none of that name.
  [[nodiscard]] Held<rtnl_link> find_link(const std::string& name) const;
  [[nodiscard]] Held<rtnl_link> link(const std::string& name) const;

  /// `fill` is one of libnl's functions that make a cache.
  template <typename Fill, typename... Arguments>
  Held<nl_cache> dump(std::string_view what, Fill fill, Arguments... arguments) const {
    nl_cache* cache = nullptr;
    check(fill(get(), arguments..., &cache), what);
    return Held<nl_cache>{cache};
  }

  /// Throws for a negative result.
  static void check(int result, std::string_view what);
  /// The same, but content with what is already gone.
  static void check_removal(int result, std::string_view what);

 private:
  Held<nl_sock> socket_;
};

template <typename Object, typename Visit>
void each_in(const Held<nl_cache>& cache, Visit visit) {
  for (nl_object* object = nl_cache_get_first(cache.get()); object != nullptr;
       object = nl_cache_get_next(object)) {
    visit(reinterpret_cast<Object*>(object));
  }
}

Held<nl_addr> netlink_address(agent::Ipv4 address);
agent::Ipv4 ipv4_of(const nl_addr* address);

}  // namespace weir::host
