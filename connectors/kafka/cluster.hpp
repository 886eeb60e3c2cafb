// The way to one Kafka cluster, for one shard: it names the topics and makes clients.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "codec/config.hpp"
#include "connectors/kafka/handles.hpp"
#include "connectors/kafka/properties.hpp"
#include "connectors/kafka/reporter.hpp"
#include "connectors/system/clock.hpp"
#include "runtime/log.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// The cluster answers, but denies something that Weir needs. Trying again would not help.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TopicNames {
  /// A shadow takes its input from the shard that it watches.
  explicit TopicNames(const std::string& prefix, const std::optional<std::string>& watched = {},
                      const std::vector<Team>& configured_teams = {});
  explicit TopicNames(const Config& shard)
      : TopicNames(shard.kafka.prefix, shard.shadow.of, shard.kafka.teams) {}

  [[nodiscard]] std::vector<std::string> all() const;
  /// Also of a team that is no longer configured.
  [[nodiscard]] bool is_of_a_team(const std::string& topic) const {
    return topic.starts_with(team_prefix);
  }

  std::string events;
  std::string metrics;
  std::string decisions;
  std::string journal;
  std::vector<std::string> teams;
  std::string team_prefix;
  bool borrows_input;
};

/// What became of one produced record. Its address is the record's opaque pointer.
struct Delivery {
  std::optional<std::int64_t> offset;
};

/// A blocking call waits this long before it looks whether the process was asked to stop.
inline constexpr int patience_ms = 250;

/// From this version on, librdkafka has the property `fetch.queue.backoff.ms`.
inline constexpr int version_with_queue_backoff = 0x02020000;

/// Makes a client look these topics up now, and keep them fresh while the handles live. Left to
/// itself, it takes a second to find the leader for its first read or write.
std::vector<Owned<rd_kafka_topic_t>> find_leaders(rd_kafka_t* client,
                                                  const std::vector<std::string>& topics);

/// Safe from any thread. It must outlive its clients.
class Cluster {
 public:
  Cluster(KafkaConfig config, std::stop_token stop);
  /// Shares the parent's reporter, so that an outage is logged once for all shards.
  Cluster(const Cluster& parent, const Config& shard, std::stop_token stop);

  [[nodiscard]] const KafkaConfig& config() const { return config_; }
  [[nodiscard]] const TopicNames& topics() const { return topics_; }
  [[nodiscard]] Clock& clock() { return clock_; }
  [[nodiscard]] Reporter& reporter() const { return *reporter_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  /// `own` overrides every other setting. Throws InputError if the properties do not go together,
  /// or name a file that cannot be read.
  Owned<rd_kafka_t> connect(rd_kafka_type_t type, const Properties& own = {});

  /// These throw Interrupted if a stop was asked for.
  void check_stop() const;
  void pause(Duration duration);

 private:
  KafkaConfig config_;
  TopicNames topics_;
  SystemClock clock_;
  std::stop_token stop_;
  std::shared_ptr<Reporter> reporter_;
};

}  // namespace weir::kafka
