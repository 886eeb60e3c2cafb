// Finds, creates and checks a shard's four topics.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {

struct TopicState {
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  std::int32_t partitions = 0;
};

/// A client that asks about the shard's topics, and reads and writes no records.
class TopicDirectory {
 public:
  explicit TopicDirectory(Cluster& cluster);

  /// By name. Empty if the cluster did not answer, which is reported.
  std::map<std::string, TopicState> look_up();

  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }

 private:
  Cluster& cluster_;
  Owned<rd_kafka_t> client_;
  std::vector<Owned<rd_kafka_topic_t>> topics_;
};

/// Waits for the cluster, and creates the topics that are missing. Throws Refused if it may not,
/// or if the journal's topic would lose or reorder ticks.
void ensure_topics(Cluster& cluster);

}  // namespace weir::kafka
