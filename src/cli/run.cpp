#include "cli/run.hpp"

#include <cstdlib>

#include "codec/config.hpp"
#include "connectors/file/policy_file.hpp"
#include "connectors/file/standalone.hpp"
#include "connectors/kafka/service.hpp"
#include "connectors/system/stop_signals.hpp"
#include "runtime/log.hpp"

namespace weir {

int run(const RunOptions& options) {
  const Config config = load_config(options.config);
  const StopSignals signals;
  PolicyFile policy{options.config, config};
  try {
    if (config.standalone.directory) {
      serve_standalone(config, policy, signals.token());
    } else {
      kafka::serve(config, policy, signals.token());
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
