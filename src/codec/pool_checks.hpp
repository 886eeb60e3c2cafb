// Checks that the reservations and limits of a tree of pools can all hold at once.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/pool.hpp"

namespace weir {

struct PoolFault {
  std::string path;  // Of a pool that is listed.
  std::string key;   // Within that pool: "reservation.gpu".
  std::string cause;
};

/// `pools` are sorted by path, and distinct.
std::vector<PoolFault> pool_faults(const std::vector<PoolSpec>& pools);

/// The paths of the pools and of the parents that they imply, without the root. They view `pools`.
std::set<std::string_view> pool_paths(const std::vector<PoolSpec>& pools);

/// Of resources that are valid as named ones, but look like a slip for one that is built in.
std::vector<std::string> pool_warnings(const std::vector<PoolSpec>& pools);

}  // namespace weir
