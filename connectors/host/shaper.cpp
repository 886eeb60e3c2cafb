#include "connectors/host/shaper.hpp"

#include <fmt/format.h>
#include <netlink/route/class.h>
#include <netlink/route/link/sriov.h>
#include <netlink/route/qdisc.h>
#include <netlink/route/qdisc/htb.h>

#include <algorithm>

namespace weir::host {
namespace {

/// What a task with no bandwidth is sure of, in bytes a second.
constexpr std::uint64_t token_rate = 1000;
constexpr std::uint32_t quantum_bytes = 16'384;
/// A bucket holds this part of a second, which makes up for a timer that fires late.
constexpr std::uint64_t buckets_per_second = 200;
constexpr std::uint64_t smallest_bucket = 3'200;

/// HTB serves its lowest band first.
std::uint32_t band_of(std::int32_t priority) {
  constexpr auto floors = std::to_array({1000, 100, 10, 1, 0, -9, -99});
  return static_cast<std::uint32_t>(
      std::ranges::count_if(floors, [&](int floor) { return priority < floor; }));
}

template <typename Object>
Held<Object> htb_object(Object* made, int index, std::uint32_t parent, std::uint32_t handle) {
  rtnl_tc_set_ifindex(TC_CAST(made), index);
  rtnl_tc_set_parent(TC_CAST(made), parent);
  rtnl_tc_set_handle(TC_CAST(made), handle);
  rtnl_tc_set_kind(TC_CAST(made), "htb");
  return Held<Object>{made};
}

Held<rtnl_qdisc> root_queue(const Netlink& netlink, int index) {
  const auto all = netlink.dump("read the queues", rtnl_qdisc_alloc_cache);
  return Held<rtnl_qdisc>{rtnl_qdisc_get_by_parent(all.get(), index, TC_H_ROOT)};
}

/// The kernel's own choice has none.
std::uint32_t handle_of(const Held<rtnl_qdisc>& queue) {
  return queue ? rtnl_tc_get_handle(TC_CAST(queue.get())) : 0;
}

void set_rates(rtnl_class* htb, std::uint64_t sure, std::uint64_t most) {
  const auto bucket = [](std::uint64_t rate) {
    return static_cast<std::uint32_t>(std::max(rate / buckets_per_second, smallest_bucket));
  };
  rtnl_htb_set_rate64(htb, sure);
  rtnl_htb_set_ceil64(htb, most);
  rtnl_htb_set_rbuffer(htb, bucket(sure));
  rtnl_htb_set_cbuffer(htb, bucket(most));
  rtnl_htb_set_quantum(htb, quantum_bytes);
}

}  // namespace

void add_rate_limit(const Netlink& netlink, const agent::RateLimit& limit, std::uint16_t number) {
  const std::string what = "limit the rate on " + limit.interface;
  const int index = rtnl_link_get_ifindex(netlink.link(limit.interface).get());
  const Held<rtnl_qdisc> present = root_queue(netlink, index);
  if (handle_of(present) == 0) {
    const auto root = htb_object(rtnl_qdisc_alloc(), index, TC_H_ROOT, own_qdisc);
    rtnl_htb_set_defcls(root.get(), 0);
    Netlink::check(rtnl_qdisc_add(netlink.get(), root.get(), NLM_F_CREATE | NLM_F_EXCL), what);
  } else if (handle_of(present) != own_qdisc) {
    throw std::runtime_error(
        fmt::format("cannot {}: it has a {} queue that the agent did not make; remove that, or "
                    "give the link 'shape: false'",
                    what, rtnl_tc_get_kind(TC_CAST(present.get()))));
  }
  const auto bytes = [](BitsPerSecond rate) {
    return std::max(static_cast<std::uint64_t>(rate.count) / 8, token_rate);
  };
  const auto shared = htb_object(rtnl_class_alloc(), index, own_qdisc, link_class);
  set_rates(shared.get(), bytes(limit.link), bytes(limit.link));
  Netlink::check(rtnl_class_add(netlink.get(), shared.get(), NLM_F_CREATE), what);

  const auto own = htb_object(rtnl_class_alloc(), index, link_class, class_of(number));
  set_rates(own.get(), bytes(limit.rate), bytes(limit.rate ? limit.rate : limit.link));
  rtnl_htb_set_prio(own.get(), band_of(limit.priority));
  Netlink::check(rtnl_class_add(netlink.get(), own.get(), NLM_F_CREATE), what);
}

void remove_rate_limit(const Netlink& netlink, const std::string& interface, std::uint16_t number) {
  const std::string what = "remove the rate limit on " + interface;
  const Held<rtnl_link> link = netlink.find_link(interface);
  const int index = link ? rtnl_link_get_ifindex(link.get()) : 0;
  if (!link || handle_of(root_queue(netlink, index)) != own_qdisc) {
    return;
  }
  bool others = false;
  each_in<rtnl_tc>(netlink.dump(what, rtnl_class_alloc_cache, index), [&](rtnl_tc* one) {
    others |= rtnl_tc_get_handle(one) != link_class && rtnl_tc_get_handle(one) != class_of(number);
  });
  if (others) {
    const auto own = htb_object(rtnl_class_alloc(), index, link_class, class_of(number));
    Netlink::check_removal(rtnl_class_delete(netlink.get(), own.get()), what);
  } else {
    const auto root = htb_object(rtnl_qdisc_alloc(), index, TC_H_ROOT, own_qdisc);
    Netlink::check_removal(rtnl_qdisc_delete(netlink.get(), root.get()), what);
  }
}

void limit_function(const Netlink& netlink, const agent::VirtualFunction& function,
                    BitsPerSecond rate) {
  constexpr std::int64_t megabit = 1'000'000;
  const Held<rtnl_link> parent = netlink.link(function.parent);
  nl_vf_rate limit{.api = RTNL_LINK_VF_RATE_API_NEW,
                   .max_tx_rate = static_cast<std::uint32_t>((rate.count + megabit - 1) / megabit)};
  const Held<rtnl_link> change{rtnl_link_alloc()};
  const std::unique_ptr<rtnl_link_vf, decltype(&rtnl_link_vf_put)> setting{rtnl_link_vf_alloc(),
                                                                           &rtnl_link_vf_put};
  rtnl_link_vf_set_index(setting.get(), static_cast<std::uint32_t>(function.index));
  rtnl_link_vf_set_rate(setting.get(), &limit);
  rtnl_link_vf_add(change.get(), setting.get());
  Netlink::check(
      rtnl_link_change(netlink.get(), parent.get(), change.get(), 0),
      fmt::format("set the rate of virtual function {} of {}", function.index, function.parent));
}

}  // namespace weir::host
