// Reads the committed records of one topic, from given offsets and with no consumer group.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "connectors/kafka/bell.hpp"
#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {

/// The next offset of each partition.
using Offsets = std::map<std::int32_t, std::int64_t>;

class TopicReader {
 public:
  /// A partition without an offset is read from its earliest record. The bell, if any, is rung
  /// when records arrive.
  TopicReader(Cluster& cluster, std::string topic, Offsets offsets = {}, Bell* bell = nullptr);
  ~TopicReader();
  TopicReader(const TopicReader&) = delete;
  TopicReader& operator=(const TopicReader&) = delete;

  /// Starts on those of the first `count` partitions that are not being read yet.
  void read_partitions(std::int32_t count);

  /// In place of `read_partitions`. A stop drops what was fetched ahead, so the two make a seek
  /// that, unlike librdkafka's own, works in any state of the partition.
  void start(std::int32_t partition, std::int64_t offset);
  void start_at_beginning(std::int32_t partition);
  void stop(std::int32_t partition);

  /// Nothing, if no record came in time, or if all that has come was the end of a partition.
  /// Throws Refused if Weir may not read the topic.
  std::optional<Record> next(int timeout_ms = 0);

  /// Whether `next` has something in hand, and need not ask librdkafka.
  [[nodiscard]] bool has_batch() const { return !batch_.empty(); }

  /// Past the records handed out, and past the transaction markers at a partition's end.
  [[nodiscard]] const Offsets& offsets() const { return offsets_; }
  [[nodiscard]] bool reached(std::int32_t partition, std::int64_t end) const;
  /// The same for every partition, from 0.
  [[nodiscard]] bool reached(const std::vector<std::int64_t>& ends) const;
  [[nodiscard]] const std::string& topic() const { return topic_; }
  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }

 private:
  void assign(std::int32_t partition, std::int64_t offset);
  void start_over(std::int32_t partition);
  void take_batch();
  void rouse_fetchers();
  std::optional<Record> loss_before(const rd_kafka_message_t& message);
  void report(const rd_kafka_message_t& message);

  Cluster& cluster_;
  std::string topic_;
  Offsets offsets_;
  std::int32_t partitions_ = 0;
  std::set<std::int32_t> started_over_;  // Their offsets are gone, and what follows is unknown yet.
  Bell own_bell_;
  Bell& bell_;
  Owned<rd_kafka_t> client_;
  std::vector<Owned<rd_kafka_topic_t>> topic_handles_;
  Owned<rd_kafka_queue_t> queue_;
  std::vector<Owned<rd_kafka_message_t>> batch_;  // The next one last.
  // Taken since the fetchers were last roused.
  std::size_t records_taken_ = 0;
  std::size_t bytes_taken_ = 0;
};

}  // namespace weir::kafka
