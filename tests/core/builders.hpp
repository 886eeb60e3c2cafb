// Short ways to write the values that the core's tests need.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "core/model/job.hpp"
#include "core/model/topology.hpp"

namespace weir::test {

using namespace std::chrono_literals;

inline WallTime at(Duration since_start) {
  return WallTime{1'800'000'000s} + since_start;
}

inline BitsPerSecond gigabits(std::int64_t count) {
  return {count * 1'000'000'000};
}

/// 64 cores, and GPUs behind a 25G link and the shared link `rack`.
inline NodeSpec gpu_node(const std::string& name, int gpus, const std::string& rack = "rack") {
  NodeSpec node{name, "default", {}, {.cpu = {64'000}}, {{"eth0", gigabits(25)}}};
  for (int gpu = 0; gpu < gpus; ++gpu) {
    node.cards.push_back({.name = "gpu" + std::to_string(gpu), .path = {"eth0", rack}});
  }
  return node;
}

inline Demand demand_for(Milli cpu, Milli gpu, BitsPerSecond bandwidth = {}) {
  return {{.host = {cpu}, .accelerators = {gpu}, .bandwidth = bandwidth}};
}

}  // namespace weir::test
