#include "connectors/kafka/service.hpp"

#include <fmt/format.h>

#include "connectors/kafka/journal.hpp"
#include "connectors/kafka/source.hpp"
#include "connectors/kafka/topics.hpp"
#include "connectors/system/clock.hpp"
#include "runtime/live_loop.hpp"

namespace weir::kafka {

void serve_shard(const Config& config, const std::stop_token& stop, Topics topics) {
  check_properties(config.kafka);
  log(Severity::info,
      fmt::format("weir {} with librdkafka {}: shard '{}' on {}, in {}", WEIR_VERSION,
                  rd_kafka_version_str(), config.kafka.prefix, config.kafka.brokers,
                  config.kafka.format == Format::json ? "JSON" : "Protobuf"));
  for (const std::string& warning : library_warnings(config.kafka)) {
    log(Severity::warning, warning);
  }
  SystemClock clock{stop};
  Cluster cluster{config.kafka, clock, stop};
  try {
    if (topics == Topics::create_and_check) {
      ensure_topics(cluster);
    }
  } catch (const Interrupted&) {
    return;
  }
  Bell bell;
  const Watcher watcher{cluster, bell};
  KafkaSource source{cluster, watcher, bell};
  KafkaJournal journal{cluster, watcher};
  run_live(config, {source, journal, clock}, stop);
}

}  // namespace weir::kafka
