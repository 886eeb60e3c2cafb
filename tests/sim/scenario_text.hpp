// A scenario small enough to work out by hand, and ways to vary it.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "sim/scenario/scenario_file.hpp"

namespace weir::scenario {

/// One task of 4G on two 10G hosts. Nothing is random, and a link below its rate has no queue.
inline constexpr const char* small_scenario = R"(name: small
duration: 100s
weir:
  service_classes: [{name: gold, max_delay: 2ms}]
nodes:
  - name: host
    count: 2
    links: [{name: uplink, rate: 10G, delay: 100us, burst: 0}]
    cards: [{name: nic0, kind: nic, queues: 4, path: [uplink]}]
workloads:
  - name: app
    service_class: gold
    resources: {queues: 1, bandwidth: 4G}
    resident: 1
agents: {start: 2s, step: 1s, refuse: 0, silent: 0}
collectors: {period: 1s, rate_noise: 0, delay_noise: 0, missed: 0}
background: []
)";

/// Each replaces the first place that holds its first text by its second.
using Edits = std::vector<std::pair<std::string, std::string>>;

inline Scenario load_small(const Edits& edits = {}) {
  std::string text = small_scenario;
  for (const auto& [from, to] : edits) {
    text.replace(text.find(from), from.size(), to);
  }
  struct Temporary {
    std::filesystem::path path;
    ~Temporary() { ::unlink(path.c_str()); }
  };
  const Temporary file{std::filesystem::temp_directory_path() /
                       ("weir-" + std::to_string(::getpid()) + "-small.yaml")};
  std::ofstream(file.path) << text;
  return load_scenario(file.path);
}

}  // namespace weir::scenario
