#include "connectors/kafka/reporter.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <array>

#include "codec/text.hpp"
#include "connectors/kafka/properties.hpp"

namespace weir::kafka {
namespace {

/// librdkafka's warnings of these kinds would add nothing to Weir's own.
constexpr auto routine_facilities = std::to_array<std::string_view>({
    "FAIL",       // Failed connections are summed up as an outage.
    "REQTMOUT",   // So are requests that get no answer.
    "FATAL",      // It comes back from the call that it ends.
    "CONFWARN",   // One set of properties serves all clients, so each finds some not meant for it.
    "GETPID",     // A new cluster's coordinator is still loading when it is first asked.
    "TERMINATE",  // A producer that is thrown away may still hold records.
    "SESSTMOUT",  // The loss of the group is logged with what follows from it.
});

}  // namespace

void Reporter::listen_to(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(conf, &on_log);
  rd_kafka_conf_set_error_cb(conf, &on_error);
}

std::shared_ptr<Reporter> Reporter::of(const rd_kafka_t* client) {
  auto* reporter = static_cast<Reporter*>(rd_kafka_opaque(client));
  return reporter != nullptr ? reporter->shared_from_this() : nullptr;
}

void Reporter::unreachable(rd_kafka_resp_err_t error) {
  const Duration now = clock_.steady();
  const std::scoped_lock lock{mutex_};
  unreachable_since_ = unreachable_since_.value_or(now);
  if (outage_warnings_.allows(now)) {
    log(Severity::warning,
        fmt::format("Kafka at {} is unreachable, still trying: {}", config_.brokers,
                    last_failure_.empty() ? rd_kafka_err2str(error) : last_failure_));
  }
}

void Reporter::reachable() {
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

void Reporter::warn(const std::string& subject, std::string_view message) {
  const std::scoped_lock lock{mutex_};
  if (warnings_[subject].allows(clock_.steady())) {
    log(Severity::warning, without_secrets(message, config_.properties));
  }
}

void Reporter::on_log(const rd_kafka_t* client, int level, const char* facility, const char* text) {
  auto& self = *static_cast<Reporter*>(rd_kafka_opaque(client));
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

void Reporter::on_error(rd_kafka_t* /*client*/, int error, const char* reason, void* reporter) {
  // This one follows the failure that caused it, and says less.
  if (error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    return;
  }
  auto& self = *static_cast<Reporter*>(reporter);
  const std::scoped_lock lock{self.mutex_};
  self.last_failure_ = without_secrets(reason, self.config_.properties);
}

}  // namespace weir::kafka
