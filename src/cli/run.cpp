#include "cli/run.hpp"

#include <cstdlib>

#include "cli/open_journal.hpp"
#include "codec/config.hpp"
#include "connectors/file/policy_file.hpp"
#include "connectors/file/standalone.hpp"
#include "connectors/http/console.hpp"
#include "connectors/kafka/service.hpp"
#include "connectors/system/stop_signals.hpp"
#include "runtime/log.hpp"

namespace weir {

int run(const RunOptions& options) {
  const Config config = load_config(options.config);
  if (config.log.format == "json") {
    log_as_json();
  }
  const StopSignals signals;
  PolicyFile policy{options.config, config};
  http::Console console{config, &open_journal_of};
  try {
    if (config.standalone.directory) {
      serve_standalone(config, policy, console.audience(config.kafka.prefix), signals.token());
    } else {
      kafka::serve(
          config, policy, [&](const std::string& shard) { return console.audience(shard); },
          signals.token());
    }
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    log(Severity::error, error.what());
    return EXIT_FAILURE;
  }
  log(Severity::info, "stopped");
  return EXIT_SUCCESS;
}

}  // namespace weir
