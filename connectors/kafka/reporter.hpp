// Logs what goes wrong between this process and Kafka, without flooding the log or showing secrets.
#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "codec/config.hpp"
#include "connectors/system/clock.hpp"
#include "runtime/log.hpp"

namespace weir::kafka {

/// Safe from any thread. A shared pointer must hold it for as long as its clients are in use.
class Reporter : public std::enable_shared_from_this<Reporter> {
 public:
  explicit Reporter(KafkaConfig config) : config_(std::move(config)) {}

  void listen_to(rd_kafka_conf_t* conf);
  /// None, if no reporter listens to the client.
  static std::shared_ptr<Reporter> of(const rd_kafka_t* client);

  /// These log a change at once, and a lasting outage every half minute.
  void unreachable(rd_kafka_resp_err_t error);
  void reachable();

  /// Logs at most one warning every half minute for each subject, with secrets blanked.
  void warn(const std::string& subject, std::string_view message);

 private:
  static void on_log(const rd_kafka_t* client, int level, const char* facility, const char* text);
  static void on_error(rd_kafka_t* client, int error, const char* reason, void* reporter);

  KafkaConfig config_;
  SystemClock clock_{{}};

  std::mutex mutex_;
  std::string last_failure_;  // Of a connection, in librdkafka's words.
  std::optional<Duration> unreachable_since_;
  LogThrottle outage_warnings_;
  std::map<std::string, LogThrottle> warnings_;
};

}  // namespace weir::kafka
