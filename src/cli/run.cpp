#include "cli/run.hpp"

#include <cstdlib>

#include "codec/config.hpp"
#include "connectors/kafka/service.hpp"
#include "connectors/system/stop_signals.hpp"
#include "runtime/log.hpp"
#include "runtime/ports.hpp"

namespace weir {
namespace {

/// Its own status, since a supervisor that restarts a fenced owner would fence the successor.
constexpr int exit_fenced = 3;

}  // namespace

int run(const RunOptions& options) {
  const Config config = load_config(options.config);
  const StopSignals signals;
  try {
    kafka::serve_shard(config, signals.token());
  } catch (const InputError&) {
    throw;
  } catch (const Fenced& fenced) {
    log(Severity::error, fenced.what());
    return exit_fenced;
  } catch (const std::runtime_error& error) {
    log(Severity::error, error.what());
    return EXIT_FAILURE;
  }
  log(Severity::info, "stopped");
  return EXIT_SUCCESS;
}

}  // namespace weir
