// `weir run`: the service.
#pragma once

#include <string>

namespace weir {

struct RunOptions {
  std::string config;
};

int run(const RunOptions& options);

}  // namespace weir
