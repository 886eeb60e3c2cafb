// `weir watch`: the decisions of a running Weir, as they are committed.
#pragma once

#include <cstddef>
#include <optional>

#include "cli/get.hpp"

namespace weir {

struct WatchOptions {
  RemoteOptions remote;
  Filters filters;
  std::optional<std::size_t> count;
};

int watch(const WatchOptions& options);

}  // namespace weir
