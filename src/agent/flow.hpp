// A flow: the packets that are sent to a task's own address, wherever the task is.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/job.hpp"

namespace weir::agent {

struct Ipv4 {
  std::uint32_t bits = 0;  // In the host's byte order.

  auto operator<=>(const Ipv4&) const = default;
};

struct Subnet {
  Ipv4 first;
  int length = 32;

  [[nodiscard]] bool holds(Ipv4 address) const;
};

// These throw BadField.
Ipv4 parse_ipv4(std::string_view text);
Subnet parse_subnet(std::string_view text);

std::string to_text(Ipv4 address);
std::string to_text(const Subnet& subnet);

struct Flow {
  Ipv4 address;
  /// Otherwise a cutover replaces the route, with no proof that the new path delivers.
  bool mirrored = true;
};

/// From a spec that is a JSON object with a `flow`; task N has the Nth address from there. Throws
/// std::runtime_error if it is malformed, or outside what the operator has set aside.
std::optional<Flow> flow_of(const JobSpec& job, std::int32_t task,
                            const std::optional<Subnet>& allowed);

}  // namespace weir::agent
