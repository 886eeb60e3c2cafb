// What the agent keeps on disk, as JSON.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/inventory.hpp"
#include "agent/roster.hpp"
#include "agent/steering.hpp"

namespace weir::agent {

inline constexpr int saved_format = 1;

using Positions = std::map<std::int32_t, std::int64_t>;  // The next offset of each partition.

struct Saved {
  std::string shard;
  std::string node;
  std::string boot;                    // The kernel's id of it.
  std::optional<Positions> positions;  // In the decisions. None before the first is known.
  RosterState roster;
  Claims claims;
  std::vector<Gpu> gpus;  // A driver that hangs must not make them vanish from the node.
};

std::string encode_saved(const Saved& saved);
/// Throws std::runtime_error.
Saved decode_saved(std::string_view text);

}  // namespace weir::agent
