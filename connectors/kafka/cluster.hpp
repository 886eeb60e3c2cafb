// The way to one Kafka cluster: it makes clients, and says when the cluster cannot be reached.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "codec/config.hpp"
#include "connectors/kafka/handles.hpp"
#include "connectors/kafka/properties.hpp"
#include "runtime/log.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// The cluster answers, but denies something that Weir needs. Trying again would not help.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TopicNames {
  explicit TopicNames(const std::string& prefix)
      : events(prefix + ".events"),
        metrics(prefix + ".metrics"),
        decisions(prefix + ".decisions"),
        journal(prefix + ".journal") {}

  [[nodiscard]] std::vector<std::string> all() const {
    return {events, metrics, decisions, journal};
  }

  std::string events;
  std::string metrics;
  std::string decisions;
  std::string journal;
};

/// What became of one produced record. Its address is the record's opaque pointer.
struct Delivery {
  std::optional<std::int64_t> offset;
};

/// A blocking call waits this long before it looks whether the process was asked to stop.
inline constexpr int patience_ms = 250;

/// Makes a client look these topics up now, and keep them fresh while the handles live. Left to
/// itself, it takes a second to find the leader for its first read or write.
std::vector<Owned<rd_kafka_topic_t>> find_leaders(rd_kafka_t* client,
                                                  const std::vector<std::string>& topics);

/// Safe from any thread. It must outlive its clients.
class Cluster {
 public:
  Cluster(KafkaConfig config, Clock& clock, std::stop_token stop);

  [[nodiscard]] const KafkaConfig& config() const { return config_; }
  [[nodiscard]] const TopicNames& topics() const { return topics_; }
  [[nodiscard]] Clock& clock() const { return clock_; }

  /// `own` overrides every other setting. Throws InputError if the properties do not go together,
  /// or name a file that cannot be read.
  Owned<rd_kafka_t> connect(rd_kafka_type_t type, const Properties& own = {});

  /// Throws Interrupted if the process was asked to stop.
  void check_stop() const;

  /// These log a change at once, and a lasting outage every half minute.
  void report_unreachable(rd_kafka_resp_err_t error);
  void report_reachable();

  /// Logs at most one warning every half minute for each subject, with secrets blanked.
  void warn(const std::string& subject, std::string_view message);

 private:
  static void on_log(const rd_kafka_t* client, int level, const char* facility, const char* text);
  static void on_error(rd_kafka_t* client, int error, const char* reason, void* cluster);

  KafkaConfig config_;
  TopicNames topics_;
  Clock& clock_;
  std::stop_token stop_;

  std::mutex mutex_;
  std::string last_failure_;  // Of a connection, in librdkafka's words.
  std::optional<Duration> unreachable_since_;
  LogThrottle outage_warnings_;
  std::map<std::string, LogThrottle> warnings_;
};

}  // namespace weir::kafka
