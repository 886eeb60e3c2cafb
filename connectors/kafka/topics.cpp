#include "connectors/kafka/topics.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <array>
#include <optional>
#include <span>

#include "codec/journal_codec.hpp"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr int lookup_timeout_ms = 2000;
constexpr int admin_timeout_ms = 15'000;

const Properties& journal_settings() {
  static const Properties settings{
      {"cleanup.policy", "delete"}, {"retention.bytes", "-1"}, {"retention.ms", "-1"}};
  return settings;
}

/// Errors below this are librdkafka's own, such as a time-out: the cluster has said nothing.
bool is_local(rd_kafka_resp_err_t error) {
  return error < RD_KAFKA_RESP_ERR__END;
}

/// Sends one request of the admin interface, and waits for its result.
template <typename Send>
Owned<rd_kafka_event_t> administer(Cluster& cluster, rd_kafka_t* client, Send send) {
  const Owned<rd_kafka_queue_t> queue{rd_kafka_queue_new(client)};
  const Owned<rd_kafka_AdminOptions_t> options{
      rd_kafka_AdminOptions_new(client, RD_KAFKA_ADMIN_OP_ANY)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), admin_timeout_ms, nullptr, 0);
  send(options.get(), queue.get());
  while (true) {
    if (Owned<rd_kafka_event_t> result{rd_kafka_queue_poll(queue.get(), patience_ms)}) {
      return result;
    }
    cluster.check_stop();
  }
}

[[noreturn]] void refuse_creation(const Cluster& cluster, const std::string& name,
                                  const char* cause) {
  throw Refused(fmt::format(
      "topic {} does not exist, and Kafka will not let Weir create it: {}. Allow that, or create "
      "the topic yourself{}",
      name, cause,
      name == cluster.topics().journal ? ", with one partition and retention.ms=-1" : ""));
}

/// Whether it succeeded shows at the next look-up.
void create_topic(Cluster& cluster, rd_kafka_t* client, const std::string& name) {
  const bool journal = name == cluster.topics().journal;
  std::array<char, 256> cause{};
  const Owned<rd_kafka_NewTopic_t> topic{
      rd_kafka_NewTopic_new(name.c_str(), journal ? 1 : cluster.config().partitions,
                            cluster.config().replication, cause.data(), cause.size())};
  if (!topic) {
    refuse_creation(cluster, name, cause.data());
  }
  for (const auto& [key, value] : journal ? journal_settings() : Properties{}) {
    rd_kafka_NewTopic_set_config(topic.get(), key.c_str(), value.c_str());
  }
  const auto event = administer(cluster, client, [&](auto* options, auto* queue) {
    std::array topics{topic.get()};
    rd_kafka_CreateTopics(client, topics.data(), topics.size(), options, queue);
  });
  if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    cluster.warn("create", fmt::format("cannot create topic {} yet, still trying: {}", name,
                                       rd_kafka_event_error_string(event.get())));
    return;
  }
  std::size_t count = 0;
  const rd_kafka_topic_result_t* result = *rd_kafka_CreateTopics_result_topics(event.get(), &count);
  const rd_kafka_resp_err_t error = rd_kafka_topic_result_error(result);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    log(Severity::info, fmt::format("created topic {}", name));
  } else if (error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS &&
             error != RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT &&
             error != RD_KAFKA_RESP_ERR_NOT_CONTROLLER && !is_local(error)) {
    const char* detail = rd_kafka_topic_result_error_string(result);
    refuse_creation(cluster, name, detail != nullptr ? detail : rd_kafka_err2str(error));
  }
}

/// Empty if the cluster does not tell.
Properties describe_journal(Cluster& cluster, rd_kafka_t* client) {
  const std::string& name = cluster.topics().journal;
  const Owned<rd_kafka_ConfigResource_t> wanted{
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, name.c_str())};
  const auto event = administer(cluster, client, [&](auto* options, auto* queue) {
    std::array resources{wanted.get()};
    rd_kafka_DescribeConfigs(client, resources.data(), resources.size(), options, queue);
  });
  rd_kafka_resp_err_t error = rd_kafka_event_error(event.get());
  Properties settings;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    std::size_t count = 0;
    const auto* resource = *rd_kafka_DescribeConfigs_result_resources(event.get(), &count);
    error = rd_kafka_ConfigResource_error(resource);
    const auto** entries = rd_kafka_ConfigResource_configs(resource, &count);
    for (const rd_kafka_ConfigEntry_t* entry : std::span{entries, count}) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry)) {
        settings.emplace(rd_kafka_ConfigEntry_name(entry), value);
      }
    }
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    cluster.warn("describe", fmt::format("cannot read the settings of topic {} ({}); make sure "
                                         "that it keeps its records for ever",
                                         name, rd_kafka_err2str(error)));
  }
  return settings;
}

void check_journal(Cluster& cluster, rd_kafka_t* client, std::int32_t partitions) {
  const std::string& name = cluster.topics().journal;
  if (partitions != 1) {
    throw Refused(fmt::format("topic {} has {} partitions, and a journal must have exactly one",
                              name, partitions));
  }
  Properties settings = describe_journal(cluster, client);
  if (settings["cleanup.policy"].find("compact") != std::string::npos) {
    throw Refused(fmt::format(
        "topic {} is compacted, which would lose ticks; set cleanup.policy=delete", name));
  }
  // A chunk that does not compress, with room for its envelope.
  constexpr std::size_t largest_record = journal_chunk_bytes + 4096;
  if (std::size_t limit = 0;
      absl::SimpleAtoi(settings["max.message.bytes"], &limit) && limit < largest_record) {
    throw Refused(fmt::format("topic {} has max.message.bytes={}, and a journal needs at least {}",
                              name, limit, largest_record));
  }
  for (const char* key : {"retention.ms", "retention.bytes"}) {
    if (!settings[key].empty() && !settings[key].starts_with('-')) {
      log(Severity::warning,
          fmt::format("topic {0} has {1}={2}. Once Kafka deletes its first record, Weir cannot "
                      "start again: set {1}=-1",
                      name, key, settings[key]));
    }
  }
}

}  // namespace

TopicDirectory::TopicDirectory(Cluster& cluster)
    : cluster_(cluster),
      client_(cluster.connect(RD_KAFKA_PRODUCER)),
      topics_(find_leaders(client_.get(), cluster.topics().all())) {}

std::map<std::string, TopicState> TopicDirectory::look_up() {
  const rd_kafka_metadata_t* answer = nullptr;
  const auto error = rd_kafka_metadata(client(), 0, nullptr, &answer, lookup_timeout_ms);
  rd_kafka_poll(client(), 0);
  std::map<std::string, TopicState> states;
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    cluster_.report_unreachable(error);
    return states;
  }
  const Owned<const rd_kafka_metadata_t> metadata{answer};
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    states[topic.topic] = {topic.err, topic.partition_cnt};
  }
  return states;
}

void ensure_topics(Cluster& cluster) {
  TopicDirectory directory{cluster};
  while (true) {
    cluster.check_stop();
    const auto states = directory.look_up();
    bool complete = !states.empty();
    for (const auto& [name, state] : states) {
      cluster.report_reachable();
      complete = complete && state.error == RD_KAFKA_RESP_ERR_NO_ERROR;
      if (state.error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
        create_topic(cluster, directory.client(), name);
      } else if (state.error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
                 state.error == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION) {
        throw Refused(fmt::format("Weir may not use or create topic {}: {}", name,
                                  rd_kafka_err2str(state.error)));
      } else if (state.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
        cluster.warn("topic",
                     fmt::format("waiting for topic {}: {}", name, rd_kafka_err2str(state.error)));
      }
    }
    if (complete) {
      check_journal(cluster, directory.client(), states.at(cluster.topics().journal).partitions);
      return;
    }
    cluster.clock().sleep(100ms);
  }
}

}  // namespace weir::kafka
