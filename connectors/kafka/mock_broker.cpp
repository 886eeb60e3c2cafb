#include "connectors/kafka/mock_broker.hpp"

#include <stdexcept>

#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {
namespace {

/// The mock lives in a client, which itself connects to nothing.
Owned<rd_kafka_t> make_host() {
  Owned<rd_kafka_conf_t> conf{rd_kafka_conf_new()};
  rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  return Owned<rd_kafka_t>{rd_kafka_new(RD_KAFKA_PRODUCER, conf.release(), nullptr, 0)};
}

}  // namespace

MockBroker::MockBroker(const std::string& prefix)
    : host_(make_host()),
      cluster_(host_ ? rd_kafka_mock_cluster_new(host_.get(), 1) : nullptr,
               &rd_kafka_mock_cluster_destroy) {
  if (!cluster_) {
    throw std::runtime_error("the embedded broker cannot listen on loopback");
  }
  for (const std::string& name : TopicNames{prefix}.all()) {
    rd_kafka_mock_topic_create(handle(), name.c_str(), 1, 1);
  }
}

std::string MockBroker::address() const {
  return rd_kafka_mock_cluster_bootstraps(handle());
}

}  // namespace weir::kafka
