#include "connectors/kafka/topics.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <array>
#include <numeric>
#include <optional>
#include <span>

#include "codec/journal_codec.hpp"
#include "connectors/kafka/advice.hpp"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr int lookup_timeout_ms = 2000;
constexpr int ends_timeout_ms = 1500;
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
    cluster.reporter().warn("create", fmt::format("cannot create topic {} yet, still trying: {}",
                                                  name, rd_kafka_event_error_string(event.get())));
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
    cluster.reporter().warn("describe",
                            fmt::format("cannot read the settings of topic {} ({}); make sure "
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
          fmt::format("topic {0} has {1}={2}. Once Kafka deletes the latest snapshot, Weir cannot "
                      "start again: set {1}=-1, and bound the journal with journal.retention",
                      name, key, settings[key]));
    }
  }
}

using TopicStates = std::map<std::string, TopicState>;

bool is_written(Cluster& cluster, TopicDirectory& directory, const TopicStates& states,
                const std::string& name) {
  return states.at(name).error == RD_KAFKA_RESP_ERR_NO_ERROR &&
         count_offsets(cluster, directory.client(), name) > 0;
}

/// A topic that is missing from a shard with a past has been deleted, unless it is a new team's.
void replace_topic(Cluster& cluster, TopicDirectory& directory, const TopicStates& states,
                   const std::string& name) {
  const TopicNames& topics = cluster.topics();
  if (name == topics.journal && is_written(cluster, directory, states, topics.decisions)) {
    // Another process may have created it, and begun to decide, since the look-up.
    if (directory.look_up()[name].missing()) {
      throw Refused(lost_journal(topics, "does not exist"));
    }
    return;
  }
  if (name != topics.journal && !topics.is_of_a_team(name) &&
      is_written(cluster, directory, states, topics.journal) &&
      directory.look_up()[name].missing()) {
    log(Severity::error, name == topics.decisions ? lost_decisions(topics) : lost_input(name));
  }
  create_topic(cluster, directory.client(), name);
}

void attend_to(Cluster& cluster, TopicDirectory& directory, const TopicStates& states,
               const std::string& name) {
  const TopicNames& topics = cluster.topics();
  const TopicState& state = states.at(name);
  const bool borrowed = topics.borrows_input && name != topics.decisions && name != topics.journal;
  if (state.missing() && borrowed) {
    cluster.reporter().warn(
        name, fmt::format("waiting for topic {}, which a shadow does not create: start the shard "
                          "that it watches, or correct shadow.of",
                          name));
  } else if (state.missing()) {
    replace_topic(cluster, directory, states, name);
  } else if (state.forbidden()) {
    throw Refused(fmt::format("Weir may not use or create topic {}: {}", name,
                              rd_kafka_err2str(state.error)));
  } else {
    cluster.reporter().warn(
        name, fmt::format("waiting for topic {}: {}", name, rd_kafka_err2str(state.error)));
  }
}

}  // namespace

Owned<rd_kafka_event_t> administer(Cluster& cluster, rd_kafka_t* client, const AdminRequest& send) {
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

rd_kafka_resp_err_t find_ends(rd_kafka_t* client, const PartitionCounts& counts, Ends& ends) {
  const PartitionList list{rd_kafka_topic_partition_list_new(0)};
  for (const auto& [name, count] : counts) {
    ends[name].resize(static_cast<std::size_t>(count));
    for (std::int32_t partition = 0; partition < count; ++partition) {
      rd_kafka_topic_partition_list_add(list.get(), name.c_str(), partition)->offset =
          RD_KAFKA_OFFSET_END;
    }
  }
  if (list->cnt == 0) {
    return RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  }
  auto error = rd_kafka_offsets_for_times(client, list.get(), ends_timeout_ms);
  for (const auto& entry : std::span(list->elems, list->cnt)) {
    ends[entry.topic].at(static_cast<std::size_t>(entry.partition)) = entry.offset;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR && entry.offset < 0) {
      error = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    }
  }
  return error;
}

std::vector<std::int64_t> await_ends(Cluster& cluster, rd_kafka_t* client,
                                     const std::string& topic) {
  const Owned<rd_kafka_topic_t> handle{rd_kafka_topic_new(client, topic.c_str(), nullptr)};
  while (true) {
    const rd_kafka_metadata_t* answer = nullptr;
    if (rd_kafka_metadata(client, 0, handle.get(), &answer, lookup_timeout_ms) ==
        RD_KAFKA_RESP_ERR_NO_ERROR) {
      const Owned<const rd_kafka_metadata_t> metadata{answer};
      const rd_kafka_metadata_topic_t& found = *metadata->topics;
      if (found.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
        return {};
      }
      if (Ends ends;
          find_ends(client, {{topic, found.partition_cnt}}, ends) == RD_KAFKA_RESP_ERR_NO_ERROR) {
        return ends[topic];
      }
    }
    cluster.pause(100ms);
  }
}

std::int64_t count_offsets(Cluster& cluster, rd_kafka_t* client, const std::string& topic) {
  const std::vector<std::int64_t> ends = await_ends(cluster, client, topic);
  return std::accumulate(ends.begin(), ends.end(), std::int64_t{0});
}

TopicDirectory::TopicDirectory(Cluster& cluster, const std::vector<std::string>& topics)
    : cluster_(cluster),
      client_(cluster.connect(RD_KAFKA_PRODUCER)),
      topics_(find_leaders(client_.get(), topics)) {}

std::map<std::string, TopicState> TopicDirectory::look_up() {
  const rd_kafka_metadata_t* answer = nullptr;
  const auto error = rd_kafka_metadata(client(), 0, nullptr, &answer, lookup_timeout_ms);
  rd_kafka_poll(client(), 0);
  std::map<std::string, TopicState> states;
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    cluster_.reporter().unreachable(error);
    return states;
  }
  cluster_.reporter().reachable();
  const Owned<const rd_kafka_metadata_t> metadata{answer};
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    states[topic.topic] = {topic.err, topic.partition_cnt};
  }
  return states;
}

void ensure_topics(Cluster& cluster) {
  TopicDirectory directory{cluster, cluster.topics().all()};
  while (true) {
    const TopicStates states = directory.look_up();
    bool complete = !states.empty();
    for (const auto& [name, state] : states) {
      if (state.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
        complete = false;
        attend_to(cluster, directory, states, name);
      }
    }
    if (complete) {
      check_journal(cluster, directory.client(), states.at(cluster.topics().journal).partitions);
      return;
    }
    cluster.pause(100ms);
  }
}

std::optional<TopicState> find_topic(Cluster& cluster, const std::string& topic, Duration limit) {
  TopicDirectory directory{cluster, {topic}};
  const Duration began = cluster.clock().steady();
  while (cluster.clock().steady() - began < limit) {
    const TopicState state = directory.look_up()[topic];
    if (state.error == RD_KAFKA_RESP_ERR_NO_ERROR || state.missing() || state.forbidden()) {
      return state;
    }
    cluster.pause(100ms);
  }
  return std::nullopt;
}

}  // namespace weir::kafka
