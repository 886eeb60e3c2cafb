#include "connectors/host/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "codec/text.hpp"
#include "connectors/host/hardware.hpp"
#include "connectors/host/system.hpp"
#include "core/model/limits.hpp"
#include "runtime/log.hpp"

namespace weir::host {

struct Nvml::Shared {
  struct Call {
    std::string name;
    Duration since{};
    std::string uuid;
    bool reported = false;
  };

  std::string library_name;
  std::filesystem::path sysfs;
  Duration interval{};

  std::mutex mutex;
  std::condition_variable changed;
  bool stopped = false;
  std::optional<GpuDiscovery> discovery;
  std::map<std::string, agent::GpuReading> readings;
  std::map<std::string, Call> calls;  // Under way, by what they are about.

  /// Returns whether to go on.
  bool rest(Duration duration) {
    std::unique_lock lock{mutex};
    return !changed.wait_for(lock, duration, [&] { return stopped; });
  }

  /// The log may be gone once the agent has stopped.
  void say(Severity severity, const std::string& message) {
    const std::scoped_lock lock{mutex};
    if (!stopped) {
      log(severity, message);
    }
  }
};

namespace {

using namespace std::chrono_literals;

constexpr Duration hung_after = 5s;
constexpr Duration search_interval = 1min;

// From NVML's reference. Its header is not in Debian's main archive.
constexpr int nvml_success = 0;
constexpr int nvml_not_supported = 3;
constexpr int nvml_function_not_found = 13;
constexpr int nvml_gpu_is_lost = 15;
constexpr int nvml_reset_required = 16;
constexpr int nvml_pcie_sent = 0;
constexpr int nvml_pcie_received = 1;
using NvmlText = std::array<char, 96 + 1>;  // Its longest, and an end that it never writes.

struct NvmlMemory {
  unsigned long long total, free, used;
};

struct NvmlUtilization {
  unsigned gpu, memory;
};

struct NvmlPci {
  std::array<char, 16> old_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> id;
};

/// Makes the calls about one thing. It logs a failure when it begins, and gives up on a call that
/// is not supported.
class Caller {
 public:
  Caller(std::shared_ptr<Nvml::Shared> shared, void* library, std::string subject)
      : shared_(std::move(shared)), library_(library), subject_(std::move(subject)) {}

  template <typename... Arguments>
  bool operator()(const std::string& name, Arguments... arguments) {
    int& last = results_[name];
    if (last == nvml_not_supported || last == nvml_function_not_found) {
      return false;
    }
    auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name.c_str()));
    enter(name);
    const int result = function != nullptr ? function(arguments...) : nvml_function_not_found;
    leave();
    if (std::exchange(last, result) != result) {
      shared_->say(result == nvml_success ? Severity::info : Severity::warning,
                   fmt::format("{}: {}: {}", subject_, name,
                               result == nvml_success ? "works again" : cause_of(result)));
    }
    return result == nvml_success;
  }

  [[nodiscard]] bool lost() const {
    return std::ranges::any_of(results_, [](const auto& call) {
      return call.second == nvml_gpu_is_lost || call.second == nvml_reset_required;
    });
  }

  Nvml::Shared& shared() { return *shared_; }
  void name_gpu(std::string uuid) { uuid_ = std::move(uuid); }

 private:
  void enter(const std::string& name) {
    const std::scoped_lock lock{shared_->mutex};
    shared_->calls[subject_] = {name, steady_now(), uuid_};
  }

  void leave() {
    std::unique_lock lock{shared_->mutex};
    const auto call = shared_->calls.extract(subject_);
    lock.unlock();
    if (call.mapped().reported) {
      shared_->say(Severity::info,
                   fmt::format("{}: {} has returned at last", subject_, call.mapped().name));
    }
  }

  [[nodiscard]] std::string cause_of(int result) const {
    auto* text = reinterpret_cast<const char* (*)(int)>(dlsym(library_, "nvmlErrorString"));
    return text != nullptr ? text(result) : fmt::format("error {}", result);
  }

  std::shared_ptr<Nvml::Shared> shared_;
  void* library_;
  std::string subject_;
  std::string uuid_;
  std::map<std::string, int> results_;
};

/// The link's generation drops while the GPU is idle, so its highest counts; its width does not.
std::optional<agent::Gpu> describe_gpu(Caller& call, void* device, int index) {
  const auto text = [&](const std::string& name) {
    NvmlText letters{};
    return call(name, device, letters.data(), static_cast<unsigned>(letters.size() - 1))
               ? printable(letters.data(), limits::name_bytes)
               : "";
  };
  agent::Gpu gpu{index, text("nvmlDeviceGetUUID"), text("nvmlDeviceGetName")};
  if (NvmlMemory memory{}; call("nvmlDeviceGetMemoryInfo", device, &memory)) {
    gpu.memory = {static_cast<std::int64_t>(memory.total)};
  }
  unsigned generation = 0;
  unsigned lanes = 0;
  if (call("nvmlDeviceGetMaxPcieLinkGeneration", device, &generation) &&
      call("nvmlDeviceGetCurrPcieLinkWidth", device, &lanes)) {
    gpu.pcie = agent::pcie_rate(generation, lanes);
  }
  if (NvmlPci pci{}; call("nvmlDeviceGetPciInfo_v3", device, &pci)) {
    gpu.numa = numa_of(call.shared().sysfs / fmt::format("bus/pci/devices/{:04x}:{:02x}:{:02x}.0",
                                                         pci.domain, pci.bus, pci.device));
  }
  return gpu.uuid.empty() ? std::nullopt : std::optional{gpu};
}

void watch_gpu(Caller call, void* device, const std::string& uuid) {
  Nvml::Shared& shared = call.shared();
  call.name_gpu(uuid);
  const auto throughput = [&](int direction) {
    unsigned kilobytes = 0;
    return call("nvmlDeviceGetPcieThroughput", device, direction, &kilobytes)
               ? std::optional{kilobytes}
               : std::nullopt;
  };
  for (bool going = true; going;) {
    const Duration began = steady_now();
    NvmlUtilization rates{};
    const bool rated = call("nvmlDeviceGetUtilizationRates", device, &rates);
    const std::optional<unsigned> sent = throughput(nvml_pcie_sent);
    agent::GpuReading reading = agent::gpu_reading(rated ? std::optional{rates.gpu} : std::nullopt,
                                                   sent, throughput(nvml_pcie_received));
    reading.lost = call.lost();
    {
      const std::scoped_lock lock{shared.mutex};
      shared.readings[uuid] = reading;
    }
    going = shared.rest(shared.interval - (steady_now() - began));
  }
}

class GpuSearch {
 public:
  explicit GpuSearch(std::shared_ptr<Nvml::Shared> shared) : shared_(std::move(shared)) {}

  /// A driver may be loaded, or a GPU be reset, after the agent has started.
  void run() {
    do {
      found_.complete = search();
      const std::scoped_lock lock{shared_->mutex};
      shared_->discovery = found_;
      shared_->changed.notify_all();
    } while (!found_.complete && shared_->rest(search_interval));
  }

 private:
  bool search() {
    if (!driver_) {
      library_ = dlopen(shared_->library_name.c_str(), RTLD_LAZY | RTLD_LOCAL);
      if (library_ == nullptr) {
        if (!std::exchange(missed_, true)) {
          shared_->say(Severity::info, fmt::format("no NVIDIA GPUs are measured: {}", dlerror()));
        }
        return false;
      }
      driver_.emplace(shared_, library_, "the GPU driver");
    }
    started_ = started_ || (*driver_)("nvmlInit_v2");
    unsigned count = 0;
    if (!started_ || !(*driver_)("nvmlDeviceGetCount_v2", &count)) {
      return false;
    }
    for (unsigned index = 0; index < std::min<std::size_t>(count, limits::cards_per_node / 2);
         ++index) {
      if (std::ranges::count(found_.gpus, static_cast<int>(index), &agent::Gpu::index) == 0) {
        add(index);
      }
    }
    return found_.gpus.size() >= count;
  }

  void add(unsigned index) {
    Caller& call =
        callers_.try_emplace(index, shared_, library_, fmt::format("gpu{}", index)).first->second;
    void* device = nullptr;
    if (!call("nvmlDeviceGetHandleByIndex_v2", index, &device)) {
      return;
    }
    if (const auto gpu = describe_gpu(call, device, static_cast<int>(index))) {
      found_.gpus.push_back(*gpu);
      std::thread{watch_gpu, Caller{shared_, library_, gpu->name()}, device, gpu->uuid}.detach();
    }
  }

  std::shared_ptr<Nvml::Shared> shared_;
  void* library_ = nullptr;  // Never closed, since a thread may hang in it.
  bool missed_ = false;
  bool started_ = false;
  std::optional<Caller> driver_;
  std::map<unsigned, Caller> callers_;
  GpuDiscovery found_;
};

}  // namespace

Nvml::Nvml(const agent::AgentConfig& config) : shared_(std::make_shared<Shared>()) {
  shared_->library_name = config.nvml;
  shared_->sysfs = config.sysfs;
  shared_->interval = config.interval;
  if (config.nvml.empty() || !config.registers) {
    shared_->discovery = {.complete = true};
  } else {
    std::thread{[shared = shared_] { GpuSearch{shared}.run(); }}.detach();
  }
}

Nvml::~Nvml() {
  const std::scoped_lock lock{shared_->mutex};
  shared_->stopped = true;
  shared_->changed.notify_all();
}

std::optional<GpuDiscovery> Nvml::discovery(Duration patience) {
  std::unique_lock lock{shared_->mutex};
  shared_->changed.wait_for(lock, patience, [&] { return shared_->discovery.has_value(); });
  return shared_->discovery;
}

/// A GPU that gives no answer counts as busy. Its tasks may be fine, so it is not called lost.
std::map<std::string, agent::GpuReading> Nvml::take_readings() {
  const std::scoped_lock lock{shared_->mutex};
  for (auto& [subject, call] : shared_->calls) {
    if (steady_now() - call.since < hung_after) {
      continue;
    }
    if (!std::exchange(call.reported, true)) {
      log(Severity::warning,
          fmt::format("{}: {} has hung for {}", subject, call.name, to_text(hung_after)));
    }
    shared_->readings[call.uuid] = {.utilization = 1};
  }
  return std::exchange(shared_->readings, {});
}

}  // namespace weir::host
