#include "cli/run.hpp"

#include <cstdlib>
#include <list>

#include "cli/open_journal.hpp"
#include "codec/config.hpp"
#include "connectors/file/policy_file.hpp"
#include "connectors/file/standalone.hpp"
#include "connectors/http/console.hpp"
#include "connectors/kafka/service.hpp"
#include "connectors/kubernetes/clusters.hpp"
#include "connectors/system/stop_signals.hpp"
#include "connectors/telemetry/listener.hpp"
#include "runtime/log.hpp"

namespace weir {

int run(const RunOptions& options) {
  const Config config = load_config(options.config);
  if (config.log.format == "json") {
    log_as_json();
  }
  kubernetes::check_credentials(config.kubernetes);
  const StopSignals signals;
  PolicyFile policy{options.config, config};
  http::Console console{config, &open_journal_of};
  std::list<telemetry::Listener> listeners;
  std::list<kubernetes::Clusters> supervisors;
  const auto attachments_of = [&](const Config& shard) {
    Audience* audience = console.audience(shard.kafka.prefix);
    return Attachments{
        audience, shard.telemetry.empty() ? nullptr : &listeners.emplace_back(shard, audience),
        shard.kubernetes.empty() ? nullptr : &supervisors.emplace_back(shard, audience)};
  };
  try {
    if (config.standalone.directory) {
      serve_standalone(config, policy, attachments_of(config), signals.token());
    } else {
      kafka::serve(config, policy, attachments_of, signals.token());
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
