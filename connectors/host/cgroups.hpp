// A cgroup for each copy of a task: its CPU limit, the class of its packets, and its end.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/model/units.hpp"

namespace weir::host {

/// It needs version 2. Where the CPU controller is bound to version 1, it uses that as well.
class Cgroups {
 public:
  Cgroups();

  // A path is from the root of each hierarchy.

  /// Safe to repeat. Zero is no limit.
  void make(const std::string& path, Milli cpu) const;
  /// Gives each packet that its processes send this priority, which no socket option can undo.
  void mark_packets(const std::string& path, std::uint32_t priority) const;
  /// A process joins by writing 0 to each.
  [[nodiscard]] std::vector<std::filesystem::path> doors(const std::string& path) const;

  /// In version 2.
  [[nodiscard]] std::filesystem::path folder(const std::string& path) const {
    return unified_.value_or("") / path;
  }

  void signal(const std::string& path, int signal) const;
  [[nodiscard]] bool populated(const std::string& path) const;
  /// Kills what is left.
  void remove(const std::string& path) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> folders(const std::string& path) const;
  void limit_cpu(const std::string& path, Milli cpu) const;

  std::optional<std::filesystem::path> unified_;
  std::optional<std::filesystem::path> old_cpu_;
};

}  // namespace weir::host
