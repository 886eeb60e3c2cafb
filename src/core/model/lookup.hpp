// Two ways to read a map that do not depend on its order.
#pragma once

#include <algorithm>
#include <vector>

namespace weir {

/// The value under `key`, or null.
template <typename Map, typename Key>
auto* lookup(Map& map, const Key& key) {
  const auto entry = map.find(key);
  return entry == map.end() ? nullptr : &entry->second;
}

template <typename Map>
std::vector<typename Map::key_type> sorted_keys(const Map& map) {
  std::vector<typename Map::key_type> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) {
    keys.push_back(entry.first);
  }
  std::ranges::sort(keys);
  return keys;
}

}  // namespace weir
