#include "connectors/kafka/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "codec/text.hpp"

namespace weir::kafka {
namespace {

/// What `kafka.properties` may override.
const Properties& tuning() {
  static const Properties defaults{
      {"client.id", "weir"},
      // Kafka 4.0 makes older versions of librdkafka turn every other codec off.
      {"compression.codec", "zstd"},
      // Keys land in the partitions where Java clients would put them.
      {"partitioner", "murmur2_random"},
      {"linger.ms", "1"},
      {"socket.nagle.disable", "true"},
      {"socket.keepalive.enable", "true"},
      // Back-to-back transactions often meet the end of the one before, and are retried.
      {"retry.backoff.ms", "5"},
      {"reconnect.backoff.max.ms", "1000"},
      {"topic.metadata.refresh.interval.ms", "5000"},
      {"fetch.wait.max.ms", "100"},
      {"fetch.error.backoff.ms", "100"},
      // The least that a broker allows by default. It is most of a take-over after a crash.
      {"session.timeout.ms", "6000"},
      // A standby hears of a vacant shard in the answer to a heartbeat.
      {"heartbeat.interval.ms", "200"},
      // These bound the memory of a backlog, in and out.
      {"queued.max.messages.kbytes", "32768"},
      {"fetch.max.bytes", "8388608"},
      {"queue.buffering.max.kbytes", "65536"},
  };
  return defaults;
}

/// What exactly-once rests on.
const Properties& fixed_properties() {
  static const Properties fixed{
      {"allow.auto.create.topics", "false"},
      // The default would skip expired input in silence.
      {"auto.offset.reset", "error"},
      {"delivery.report.only.error", "false"},
      {"enable.auto.commit", "false"},
      {"enable.auto.offset.store", "false"},
      {"enable.partition.eof", "true"},
      {"isolation.level", "read_committed"},
  };
  return fixed;
}

/// Points to the first property that librdkafka's complaint names, if it names one.
InputError refusal(const KafkaConfig& config, std::string_view cause) {
  constexpr std::size_t longest_cause = 1000;
  const auto named = std::ranges::find_if(config.property_places, [&](const auto& place) {
    return cause.find(place.first) != std::string_view::npos;
  });
  return InputError{fmt::format(
      "{}kafka.properties: {}", named == config.property_places.end() ? "" : named->second + ": ",
      printable(without_secrets(cause, config.properties), longest_cause))};
}

void on_delivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* /*reporter*/) {
  if (message->_private != nullptr && message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    static_cast<Delivery*>(message->_private)->offset = message->offset;
  }
}

}  // namespace

std::vector<Owned<rd_kafka_topic_t>> find_leaders(rd_kafka_t* client,
                                                  const std::vector<std::string>& topics) {
  std::vector<Owned<rd_kafka_topic_t>> handles;
  for (const std::string& name : topics) {
    handles.emplace_back(rd_kafka_topic_new(client, name.c_str(), nullptr));
  }
  const rd_kafka_metadata_t* answer = nullptr;
  rd_kafka_metadata(client, 0, nullptr, &answer, patience_ms);
  const Owned<const rd_kafka_metadata_t> cached_by_now{answer};
  return handles;
}

TopicNames::TopicNames(const std::string& prefix, const std::optional<std::string>& watched,
                       const std::vector<Team>& configured_teams)
    : events(watched.value_or(prefix) + ".events"),
      metrics(watched.value_or(prefix) + ".metrics"),
      decisions(prefix + ".decisions"),
      journal(prefix + ".journal"),
      team_prefix(team_topic(watched.value_or(prefix), "")),
      borrows_input(watched.has_value()) {
  for (const Team& team : configured_teams) {
    teams.push_back(team_prefix + team.name);
  }
}

std::vector<std::string> TopicNames::all() const {
  std::vector<std::string> names{events, metrics, decisions, journal};
  names.insert(names.end(), teams.begin(), teams.end());
  return names;
}

Cluster::Cluster(KafkaConfig config, std::stop_token stop)
    : config_(std::move(config)),
      topics_(config_.prefix, std::nullopt, config_.teams),
      clock_(stop),
      stop_(std::move(stop)),
      reporter_(std::make_shared<Reporter>(config_)) {}

Cluster::Cluster(const Cluster& parent, const Config& shard, std::stop_token stop)
    : config_(shard.kafka),
      topics_(shard),
      clock_(stop),
      stop_(std::move(stop)),
      reporter_(parent.reporter_) {}

Owned<rd_kafka_t> Cluster::connect(rd_kafka_type_t type, const Properties& own) {
  Owned<rd_kafka_conf_t> conf{rd_kafka_conf_new()};
  std::array<char, 512> cause{};
  const auto set = [&](const Properties& properties) {
    for (const auto& [name, value] : properties) {
      if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), cause.data(), cause.size()) !=
          RD_KAFKA_CONF_OK) {
        throw refusal(config_, cause.data());
      }
    }
  };
  set(tuning());
  if (rd_kafka_version() >= version_with_queue_backoff) {
    set({{"fetch.queue.backoff.ms", "10"}});  // The default stalls a backlog for a second.
  }
  set(config_.properties);
  set(fixed_properties());
  set({{"bootstrap.servers", config_.brokers}});
  set(own);
  reporter_->listen_to(conf.get());
  rd_kafka_conf_set_dr_msg_cb(conf.get(), &on_delivery);
  Owned<rd_kafka_t> client{rd_kafka_new(type, conf.get(), cause.data(), cause.size())};
  if (!client) {
    throw refusal(config_, cause.data());
  }
  // The client has taken it over.
  [[maybe_unused]] const auto* taken = conf.release();
  return client;
}

void Cluster::pause(Duration duration) {
  clock_.sleep(duration);
  check_stop();
}

void Cluster::check_stop() const {
  if (stop_.stop_requested()) {
    throw Interrupted();
  }
}

}  // namespace weir::kafka
