// The policy as the configuration file has it now: read again on SIGHUP, and when the file changes.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "codec/config.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// A change counts once the file has stood still for a second. Symbolic links are followed afresh
/// each time. A file that is no regular one, such as a pipe, is never read again.
class PolicyFile final : public PolicySource {
 public:
  /// Takes SIGHUP over for the rest of the process, and starts a thread.
  PolicyFile(std::filesystem::path file, const Config& running);

  std::shared_ptr<const Wanted> wanted() override;

 private:
  /// Differs whenever the content may. All zero for a file that is missing.
  using Version = std::array<std::int64_t, 5>;

  [[nodiscard]] Version version() const;
  void watch(const std::stop_token& stop);
  /// Returns false, and takes nothing, if the file changed meanwhile.
  bool reload(const Version& version, bool asked);
  void accept(const Config& config, bool asked);
  void refuse(const std::string& faults);
  void offer(Policy policy, std::optional<Reject> fault);

  std::filesystem::path file_;
  Config running_;
  bool rereadable_;
  std::mutex mutex_;
  std::shared_ptr<const Wanted> wanted_;
  std::jthread thread_;
};

}  // namespace weir
