// Pools as the configuration describes them, and their paths.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/model/amounts.hpp"

namespace weir {

struct PoolSpec {
  std::string path;  // "/ml/vision". Never the root.
  // An entry of zero still mentions its resource. Each amount fits in 63 bits.
  Amounts reservation;
  Amounts limit;
  double share = 1;                                   // Not negative.
  std::map<std::string, double, std::less<>> shares;  // For single resources, in place of `share`.

  bool operator==(const PoolSpec&) const = default;
};

/// Of "/ml/vision", "/ml"; of "/ml", the root, which is "".
inline std::string_view parent_pool(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

/// Whether `path` is `top` or lies beneath it. The root may be written "" or "/".
inline bool pool_within(std::string_view path, std::string_view top) {
  return top == "/" || top.empty() || path == top ||
         (path.starts_with(top) && path[top.size()] == '/');
}

}  // namespace weir
