#include "connectors/file/standalone.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <optional>
#include <system_error>

#include "connectors/file/line_source.hpp"
#include "connectors/file/local_journal.hpp"
#include "connectors/system/clock.hpp"
#include "runtime/live_loop.hpp"
#include "runtime/log.hpp"

namespace weir {
namespace {

/// The lock is on the directory itself, so there is no lock file to delete by mistake. The kernel
/// holds it until the process ends, even a frozen one, so it is never in doubt.
class DirectoryLock final : public Mandate {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory)
      : directory_(directory, O_RDONLY | O_DIRECTORY) {}

  [[nodiscard]] bool held() const override { return directory_.try_lock(); }
  void doubt() override {}

 private:
  File directory_;
};

struct LocalPorts {
  LocalPorts(const std::filesystem::path& journal_path, Clock& clock)
      : lock(journal_path.parent_path()),
        journal(journal_path, clock),
        source(journal_path.parent_path(), clock) {}

  DirectoryLock lock;
  LocalJournal journal;
  LineSource source;
};

}  // namespace

void serve_standalone(const Config& config, PolicySource& policy, Attachments attachments,
                      const std::stop_token& stop) {
  const std::filesystem::path journal = standalone_journal(config);
  log(Severity::info, fmt::format("weir {}: shard '{}', standalone in {}", WEIR_VERSION,
                                  config.kafka.prefix, journal.parent_path().string()));
  SystemClock clock{stop};
  std::optional<LocalPorts> ports;
  try {
    std::filesystem::create_directories(journal.parent_path());
    ports.emplace(journal, clock);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("standalone.directory: {}", error.what()));
  }
  Config in_json = config;
  in_json.kafka.format = Format::json;
  run_live(in_json,
           {.source = ports->source,
            .journal = ports->journal,
            .clock = clock,
            .mandate = ports->lock,
            .policy = policy,
            .audience = attachments.audience,
            .telemetry = attachments.telemetry,
            .supervisor = attachments.supervisor},
           stop);
}

}  // namespace weir
