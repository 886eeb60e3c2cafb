#include "connectors/kafka/cluster.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <array>
#include <utility>

#include "codec/text.hpp"

namespace weir::kafka {
namespace {

/// What `kafka.properties` may override.
const Properties& tuning() {
  static const Properties defaults{
      {"client.id", "weir"},
      // Kafka 4.0 makes older versions of librdkafka turn every other codec off.
      {"compression.codec", "zstd"},
      // Keys land in the partitions where Java clients would put them.
      {"partitioner", "murmur2_random"},
      {"linger.ms", "1"},
      {"socket.nagle.disable", "true"},
      {"socket.keepalive.enable", "true"},
      // Back-to-back transactions often meet the end of the one before, and are retried.
      {"retry.backoff.ms", "5"},
      {"reconnect.backoff.max.ms", "1000"},
      {"topic.metadata.refresh.interval.ms", "5000"},
      {"fetch.wait.max.ms", "100"},
      {"fetch.error.backoff.ms", "100"},
      // These bound the memory of a backlog, in and out.
      {"queued.max.messages.kbytes", "32768"},
      {"fetch.max.bytes", "8388608"},
      {"queue.buffering.max.kbytes", "65536"},
  };
  return defaults;
}

/// What exactly-once rests on.
const Properties& fixed_properties() {
  static const Properties fixed{
      {"allow.auto.create.topics", "false"},
      // The default would skip expired input in silence.
      {"auto.offset.reset", "error"},
      {"delivery.report.only.error", "false"},
      {"enable.auto.commit", "false"},
      {"enable.auto.offset.store", "false"},
      {"enable.partition.eof", "true"},
      {"isolation.level", "read_committed"},
  };
  return fixed;
}

/// librdkafka's warnings of these kinds would add nothing to Weir's own.
constexpr auto routine_facilities = std::to_array<std::string_view>({
    "FAIL",       // Failed connections are summed up as an outage.
    "REQTMOUT",   // So are requests that get no answer.
    "FATAL",      // It comes back from the call that it ends.
    "CONFWARN",   // One set of properties serves all clients, so each finds some not meant for it.
    "GETPID",     // A new cluster's coordinator is still loading when it is first asked.
    "TERMINATE",  // A producer that is thrown away may still hold records.
});

/// Points to the first property that librdkafka's complaint names, if it names one.
InputError refusal(const KafkaConfig& config, std::string_view cause) {
  constexpr std::size_t longest_cause = 1000;
  const auto named = std::ranges::find_if(config.property_places, [&](const auto& place) {
    return cause.find(place.first) != std::string_view::npos;
  });
  return InputError{fmt::format(
      "{}kafka.properties: {}", named == config.property_places.end() ? "" : named->second + ": ",
      printable(without_secrets(cause, config.properties), longest_cause))};
}

void on_delivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* /*cluster*/) {
  if (message->_private != nullptr && message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    static_cast<Delivery*>(message->_private)->offset = message->offset;
  }
}

}  // namespace

std::vector<Owned<rd_kafka_topic_t>> find_leaders(rd_kafka_t* client,
                                                  const std::vector<std::string>& topics) {
  std::vector<Owned<rd_kafka_topic_t>> handles;
  for (const std::string& name : topics) {
    handles.emplace_back(rd_kafka_topic_new(client, name.c_str(), nullptr));
  }
  const rd_kafka_metadata_t* answer = nullptr;
  rd_kafka_metadata(client, 0, nullptr, &answer, patience_ms);
  const Owned<const rd_kafka_metadata_t> cached_by_now{answer};
  return handles;
}

Cluster::Cluster(KafkaConfig config, Clock& clock, std::stop_token stop)
    : config_(std::move(config)), topics_(config_.prefix), clock_(clock), stop_(std::move(stop)) {}

Owned<rd_kafka_t> Cluster::connect(rd_kafka_type_t type, const Properties& own) {
  Owned<rd_kafka_conf_t> conf{rd_kafka_conf_new()};
  std::array<char, 512> cause{};
  const auto set = [&](const Properties& properties) {
    for (const auto& [name, value] : properties) {
      if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), cause.data(), cause.size()) !=
          RD_KAFKA_CONF_OK) {
        throw refusal(config_, cause.data());
      }
    }
  };
  set(tuning());
  set(config_.properties);
  set(fixed_properties());
  set({{"bootstrap.servers", config_.brokers}});
  set(own);
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), &on_log);
  rd_kafka_conf_set_error_cb(conf.get(), &on_error);
  rd_kafka_conf_set_dr_msg_cb(conf.get(), &on_delivery);
  Owned<rd_kafka_t> client{rd_kafka_new(type, conf.get(), cause.data(), cause.size())};
  if (!client) {
    throw refusal(config_, cause.data());
  }
  // The client has taken it over.
  [[maybe_unused]] const auto* taken = conf.release();
  return client;
}

void Cluster::check_stop() const {
  if (stop_.stop_requested()) {
    throw Interrupted();
  }
}

void Cluster::report_unreachable(rd_kafka_resp_err_t error) {
  const Duration now = clock_.steady();
  const std::scoped_lock lock{mutex_};
  unreachable_since_ = unreachable_since_.value_or(now);
  if (outage_warnings_.allows(now)) {
    log(Severity::warning,
        fmt::format("Kafka at {} is unreachable, still trying: {}", config_.brokers,
                    last_failure_.empty() ? rd_kafka_err2str(error) : last_failure_));
  }
}

void Cluster::report_reachable() {
  const std::scoped_lock lock{mutex_};
  last_failure_.clear();
  if (unreachable_since_) {
    const auto away =
        std::chrono::ceil<std::chrono::seconds>(clock_.steady() - *unreachable_since_);
    log(Severity::info,
        fmt::format("Kafka at {} answers again, after {}", config_.brokers, to_text(away)));
    unreachable_since_.reset();
    outage_warnings_ = {};
  }
}

void Cluster::warn(const std::string& subject, std::string_view message) {
  const std::scoped_lock lock{mutex_};
  if (warnings_[subject].allows(clock_.steady())) {
    log(Severity::warning, without_secrets(message, config_.properties));
  }
}

void Cluster::on_log(const rd_kafka_t* client, int level, const char* facility, const char* text) {
  auto& self = *static_cast<Cluster*>(rd_kafka_opaque(client));
  const std::string subject = facility;
  const std::string line = fmt::format("librdkafka {}: {}", subject, text);
  if (self.config_.properties.contains("debug")) {
    log(Severity::info, without_secrets(line, self.config_.properties));
    return;
  }
  if (level <= LOG_WARNING &&
      std::ranges::find(routine_facilities, subject) == routine_facilities.end()) {
    self.warn(subject, line);
  }
}

void Cluster::on_error(rd_kafka_t* /*client*/, int error, const char* reason, void* cluster) {
  // This one follows the failure that caused it, and says less.
  if (error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    return;
  }
  auto& self = *static_cast<Cluster*>(cluster);
  const std::scoped_lock lock{self.mutex_};
  self.last_failure_ = without_secrets(reason, self.config_.properties);
}

}  // namespace weir::kafka
