// Reads `kafka.teams`, the topics that are bound to pools.
#pragma once

#include <cstddef>
#include <vector>

#include "codec/config.hpp"
#include "codec/config_walk.hpp"

namespace weir {

/// Each costs the owner of a shard a Kafka client.
inline constexpr std::size_t most_teams = 64;

/// `config` holds every other setting of the file. Faults are noted in `walk`.
std::vector<Team> read_teams(const ConfigEntry& list, const Config& config, ConfigWalk& walk);

}  // namespace weir
