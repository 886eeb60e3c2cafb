// `weir demo`: the service, an embedded broker and a simulated fleet, in one process.
#pragma once

#include <string>

namespace weir {

struct DemoOptions {
  std::string duration = "20s";
};

int demo(const DemoOptions& options);

}  // namespace weir
