// librdkafka's embedded broker, on loopback. Its transactions are hollow and it keeps only a few
// megabytes a partition, so it serves the demo and the injection of errors, and nothing else.
#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <memory>
#include <string>

#include "connectors/kafka/handles.hpp"

namespace weir::kafka {

class MockBroker {
 public:
  /// Holds the four topics of a shard, with one partition each.
  explicit MockBroker(const std::string& prefix);

  /// "127.0.0.1:port".
  [[nodiscard]] std::string address() const;
  [[nodiscard]] rd_kafka_mock_cluster_t* handle() const { return cluster_.get(); }

 private:
  Owned<rd_kafka_t> host_;
  std::unique_ptr<rd_kafka_mock_cluster_t, void (*)(rd_kafka_mock_cluster_t*)> cluster_;
};

}  // namespace weir::kafka
