#include "cli/check_config.hpp"

#include "codec/config.hpp"
#include "codec/pool_checks.hpp"
#include "codec/text.hpp"
#include "connectors/file/output.hpp"
#include "connectors/http/console.hpp"
#include "connectors/kafka/properties.hpp"
#include "connectors/kubernetes/clusters.hpp"
#include "core/model/limits.hpp"
#include "runtime/log.hpp"

namespace weir {

int check_config(const CheckConfigOptions& options) {
  const Config config = load_config(options.file);
  if (!config.standalone.directory) {
    kafka::check_properties(config.kafka);
    for (const std::string& warning : kafka::library_warnings(config.kafka)) {
      log(Severity::warning, warning);
    }
  }
  try {
    http::check_files(config.http);
    kubernetes::check_credentials(config.kubernetes);
  } catch (const InputError& error) {
    // The file may be meant for another machine.
    log(Severity::warning, std::string{"`weir run` would stop here: "} + error.what());
  }
  for (const std::string& warning : pool_warnings(config.policy.pools)) {
    log(Severity::warning, warning);
  }
  write_line(printable(options.file, limits::text_bytes) + ": ok");
  flush_output();
  return 0;
}

}  // namespace weir
