// NVIDIA's GPUs, through a library that is loaded at run time. Any of its calls may hang, so each
// is made on a thread that nothing waits for.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/measure.hpp"

namespace weir::host {

struct GpuDiscovery {
  std::vector<agent::Gpu> gpus;
  bool complete = false;  // Otherwise the host may have others, which the driver cannot reach.
};

class Nvml {
 public:
  explicit Nvml(const agent::AgentConfig& config);
  ~Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  /// None while the first search is under way.
  std::optional<GpuDiscovery> discovery(Duration patience);
  /// What is new since the last call, by uuid. It also logs the calls that hang.
  std::map<std::string, agent::GpuReading> take_readings();

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
};

}  // namespace weir::host
