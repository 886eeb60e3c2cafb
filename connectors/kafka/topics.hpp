// Finds, creates and checks a shard's topics.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {

struct TopicState {
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR__TIMED_OUT;
  std::int32_t partitions = 0;

  [[nodiscard]] bool missing() const { return error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART; }
  [[nodiscard]] bool forbidden() const {
    return error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
           error == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION;
  }
};

using PartitionCounts = std::map<std::string, std::int32_t>;
/// By topic and partition: the offset past the last record that a reader may see.
using Ends = std::map<std::string, std::vector<std::int64_t>>;

/// Asks once. `ends` is of use only if there is no error.
rd_kafka_resp_err_t find_ends(rd_kafka_t* client, const PartitionCounts& counts, Ends& ends);
/// Waits out an outage. Empty if the topic does not exist.
std::vector<std::int64_t> await_ends(Cluster& cluster, rd_kafka_t* client,
                                     const std::string& topic);
/// The sum of those: no less than the number of records that were ever committed to the topic.
std::int64_t count_offsets(Cluster& cluster, rd_kafka_t* client, const std::string& topic);

using AdminRequest = std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;

/// Sends one request of the admin interface, and waits for its result.
Owned<rd_kafka_event_t> administer(Cluster& cluster, rd_kafka_t* client, const AdminRequest& send);

/// A client that asks about topics, and reads and writes no records.
class TopicDirectory {
 public:
  TopicDirectory(Cluster& cluster, const std::vector<std::string>& topics);

  /// By name. Empty if the cluster did not answer, which is reported.
  std::map<std::string, TopicState> look_up();

  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }

 private:
  Cluster& cluster_;
  Owned<rd_kafka_t> client_;
  std::vector<Owned<rd_kafka_topic_t>> topics_;
};

/// Waits for the cluster, and creates the topics that are missing. Throws Refused if it may not,
/// if the journal has been deleted, or if its topic would lose or reorder ticks.
void ensure_topics(Cluster& cluster);

/// Nothing, if the cluster has not said within the limit whether the topic can be used.
std::optional<TopicState> find_topic(Cluster& cluster, const std::string& topic,
                                     Duration limit = Duration::max());

}  // namespace weir::kafka
