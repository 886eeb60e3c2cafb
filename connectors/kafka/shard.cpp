#include "connectors/kafka/shard.hpp"

#include <fmt/format.h>

#include <memory>

#include "connectors/kafka/journal.hpp"
#include "connectors/kafka/source.hpp"
#include "runtime/live_loop.hpp"

namespace weir::kafka {
namespace {

/// None, unless this is a shadow and the watched shard has a journal.
std::unique_ptr<KafkaLog> find_watched_journal(Cluster& cluster, const Config& config) {
  if (!config.shadow.of) {
    return nullptr;
  }
  const std::string topic = TopicNames{*config.shadow.of}.journal;
  const TopicState state = find_topic(cluster, topic).value_or(TopicState{});
  if (state.forbidden()) {
    throw Refused(
        fmt::format("a shadow takes its first state from topic {}, and may not read it", topic));
  }
  return state.missing() ? nullptr : std::make_unique<KafkaLog>(cluster, topic);
}

}  // namespace

void run_shard(Cluster& cluster, const Config& config, const ShardPorts& ports) {
  const std::unique_ptr<KafkaLog> watched = find_watched_journal(cluster, config);
  Bell bell;
  Watcher watcher{cluster, bell};
  KafkaLog log{cluster, cluster.topics().journal};
  Continuity continuity{cluster, log};
  continuity.note_decisions();
  KafkaSource source{cluster, watcher, bell, continuity};
  const auto close_watched = [&] {
    if (watched) {
      watched->close();
    }
  };
  KafkaJournal journal{{.cluster = cluster,
                        .log = log,
                        .watcher = watcher,
                        .continuity = continuity,
                        .mandate = ports.mandate,
                        .on_commit = close_watched,
                        .on_resign = [&] { source.close(); }}};
  run_live(config,
           {.source = source,
            .journal = journal,
            .clock = cluster.clock(),
            .mandate = ports.mandate,
            .policy = ports.policy,
            .watched = watched.get(),
            .audience = ports.attachments.audience,
            .telemetry = ports.attachments.telemetry,
            .supervisor = ports.attachments.supervisor},
           cluster.stop());
  ports.on_stopped();
}

}  // namespace weir::kafka
