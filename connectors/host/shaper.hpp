// Rate limits: an HTB class for each task, and the rate of a virtual function.
#pragma once

#include <cstdint>

#include "agent/machine.hpp"
#include "connectors/host/netlink.hpp"

namespace weir::host {

/// The handle of the agent's queueing discipline: "we" in ASCII. No other is ever changed.
inline constexpr std::uint32_t own_qdisc = 0x7765'0000;
/// The class that the tasks of a link share.
inline constexpr std::uint32_t link_class = own_qdisc | 1U;

/// A packet with this priority goes to that class. All others pass the classes by, unlimited.
inline std::uint32_t class_of(std::uint16_t number) {
  return own_qdisc | number;
}

void add_rate_limit(const Netlink& netlink, const agent::RateLimit& limit, std::uint16_t number);
/// With the last, the interface gets its usual queue back.
void remove_rate_limit(const Netlink& netlink, const std::string& interface, std::uint16_t number);

/// Zero lifts the limit.
void limit_function(const Netlink& netlink, const agent::VirtualFunction& function,
                    BitsPerSecond rate);

}  // namespace weir::host
