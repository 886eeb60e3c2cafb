// Plain Kafka clients for the load and the baselines, with the settings that Weir's own have.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/kafka/cluster.hpp"
#include "core/model/event.hpp"

namespace weir::bench {

/// Writes uncompressed records to a topic of one partition. `send` is safe from any thread.
class Producer {
 public:
  Producer(kafka::Cluster& cluster, const std::string& topic, const kafka::Properties& own = {});

  void send(std::string_view key, std::string_view value);
  void send(std::string_view key, const Event& event);
  /// Returns once the broker has every record.
  void flush();

  // For a producer with a `transactional.id`.
  void begin();
  void commit();

  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }

 private:
  kafka::Owned<rd_kafka_t> client_;
  std::vector<kafka::Owned<rd_kafka_topic_t>> topics_;
};

/// Reads the committed records of a topic of one partition, from its beginning.
class Consumer {
 public:
  Consumer(kafka::Cluster& cluster, const std::string& topic);
  ~Consumer();
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;

  /// Waits briefly for a record, and hands `take` those that are there. Returns their number.
  template <typename Take>
  std::size_t poll(Take take) {
    std::size_t records = 0;
    for (const auto& message : fetch()) {
      if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        take(std::string_view{static_cast<const char*>(message->payload), message->len});
        next_offset_ = message->offset + 1;
        ++records;
      }
    }
    return records;
  }

  [[nodiscard]] std::int64_t next_offset() const { return next_offset_; }

 private:
  std::span<const kafka::Owned<rd_kafka_message_t>> fetch();

  kafka::Owned<rd_kafka_t> client_;
  std::vector<kafka::Owned<rd_kafka_topic_t>> topics_;
  kafka::Owned<rd_kafka_queue_t> queue_;
  std::vector<kafka::Owned<rd_kafka_message_t>> batch_;
  std::int64_t next_offset_ = 0;
};

/// Takes over what a call of the transactional interface returns, and throws if it is an error.
void succeed(rd_kafka_error_t* result);

}  // namespace weir::bench
