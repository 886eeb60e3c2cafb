// The agent's state directory: one file that is replaced whole, and a lock against a second agent.
#pragma once

#include <optional>
#include <string>

#include "agent/saved.hpp"
#include "connectors/file/file.hpp"

namespace weir::agent {

class Store {
 public:
  /// A dry run reads the state, and writes none. Throws InputError if another agent has the
  /// directory, or if its file is damaged or another node's.
  Store(const AgentConfig& config, bool dry_run);

  /// Not empty if the directory is out of reach, so that the agent cannot know what it has made.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// As it was found, with this boot's id.
  [[nodiscard]] Saved& saved() { return saved_; }
  [[nodiscard]] bool rebooted() const { return rebooted_; }

  /// Returns once `saved()` is on the disk. Throws std::runtime_error.
  void save() const;

 private:
  void load(const AgentConfig& config);

  std::filesystem::path path_;
  std::optional<File> directory_;
  std::string fault_;
  Saved saved_;
  bool rebooted_ = false;
};

}  // namespace weir::agent
