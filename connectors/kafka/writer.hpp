// A producer that waits for room in its queue, and whose failures end in the ports' exceptions.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {

/// Queues one record, or says why not. It never waits.
Owned<rd_kafka_error_t> produce(rd_kafka_t* client, const std::string& topic, std::string_view key,
                                std::string_view value, Delivery* delivery = nullptr);

/// Any call may throw Fenced or CommitFailed, after which the writer is of no more use, or Refused.
class Writer {
 public:
  /// With a `transactional_id`, call `fence` first, and write only between `begin` and `commit`.
  explicit Writer(Cluster& cluster, const std::optional<std::string>& transactional_id = {});

  /// Retires every earlier producer of the same id, and ends the transaction that it left open.
  /// Gives up once the mandate has lapsed, since by then there may be a successor.
  void fence(const Mandate& mandate);
  void begin();
  /// An empty key is written as none. The delivery, if any, must outlive the writer.
  void write(const std::string& topic, std::string_view key, std::string_view value,
             Delivery* delivery = nullptr);
  /// The positions become the offsets of the group named after the shard, for lag monitors.
  void send_offsets(const std::vector<InputPosition>& positions);
  /// Returns once every delivery is known.
  void flush();
  void commit();

 private:
  /// Whether a call that began then is worth more waiting. Throws Interrupted.
  bool may_go_on(Duration began);
  /// Repeats a call of the transactional interface for as long as librdkafka says that it may.
  void persist(std::string_view what, const std::function<rd_kafka_error_t*()>& call);
  [[noreturn]] void fail(std::string_view what, rd_kafka_resp_err_t error, std::string cause) const;

  Cluster& cluster_;
  Owned<rd_kafka_t> client_;
  std::vector<Owned<rd_kafka_topic_t>> topics_;
};

}  // namespace weir::kafka
