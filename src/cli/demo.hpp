// `weir demo`: the service, an embedded broker and a simulated fleet, in one process.
#pragma once

#include <optional>
#include <string>

namespace weir {

struct DemoOptions {
  std::string duration = "20s";
  std::optional<std::string> listen;
};

int demo(const DemoOptions& options);

}  // namespace weir
