#include "connectors/agent/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "connectors/host/system.hpp"

namespace weir::agent {

Store::Store(const AgentConfig& config, bool dry_run)
    : path_(config.state / "state.json"), saved_{config.kafka.prefix, config.node.name} {
  try {
    if (!dry_run) {
      if (std::filesystem::create_directories(config.state)) {
        std::filesystem::permissions(config.state, std::filesystem::perms::owner_all);
      }
      directory_.emplace(config.state, O_RDONLY | O_DIRECTORY);
      if (!directory_->try_lock()) {
        throw InputError(fmt::format("{}: another agent is using it", config.state.string()));
      }
    }
    if (std::filesystem::exists(path_)) {
      load(config);
    }
  } catch (const std::system_error& error) {
    directory_.reset();
    fault_ = dry_run
                 ? ""
                 : fmt::format("cannot keep its state in {}: {}; run it as root, or set 'state'",
                               config.state.string(), error.code().message());
  }
  const std::string boot = host::read_text("/proc/sys/kernel/random/boot_id").value_or("");
  rebooted_ = std::exchange(saved_.boot, boot) != boot;
}

void Store::load(const AgentConfig& config) {
  const File file{path_, O_RDONLY};
  const std::string text = file.read(0, file.size());
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format(
        "{}: {}. Without the file the agent starts afresh, and leaves alone what it had started",
        path_.string(), cause));
  };
  try {
    saved_ = decode_saved(text);
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
  if (saved_.shard == config.kafka.prefix && saved_.node == config.node.name) {
    return;
  }
  if (!saved_.claims.empty() || std::ranges::any_of(saved_.roster.tasks, [](const auto& task) {
        return !task.second.copies.empty();
      })) {
    refuse(fmt::format("it holds the work of node '{}' in shard '{}'", saved_.node, saved_.shard));
  }
  saved_ = {config.kafka.prefix, config.node.name};
}

void Store::save() const {
  if (!directory_) {
    return;
  }
  const File fresh{path_.string() + ".new", O_WRONLY | O_CREAT | O_TRUNC};
  // Jobs' specs may hold secrets.
  std::filesystem::permissions(
      fresh.path(), std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  fresh.write(0, encode_saved(saved_));
  fresh.sync();
  std::filesystem::rename(fresh.path(), path_);
  fresh.sync_directory();
}

}  // namespace weir::agent
