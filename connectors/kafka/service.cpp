#include "connectors/kafka/service.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <utility>

#include "connectors/kafka/group.hpp"
#include "connectors/kafka/journal_log.hpp"
#include "connectors/kafka/shard.hpp"
#include "connectors/kafka/shard_thread.hpp"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

void announce(const Config& config) {
  check_properties(config.kafka);
  std::vector<std::string> names;
  for (const Config& shard : shard_configs(config)) {
    names.push_back(shard.kafka.prefix);
  }
  log(Severity::info,
      fmt::format("weir {} with librdkafka {}: shard{} '{}' on {}, in {}{}", WEIR_VERSION,
                  rd_kafka_version_str(), names.size() > 1 ? "s" : "", fmt::join(names, "', '"),
                  config.kafka.brokers, config.kafka.format == Format::json ? "JSON" : "Protobuf",
                  config.shadow.of ? fmt::format(", as a shadow of '{}'", *config.shadow.of) : ""));
  for (const std::string& warning : library_warnings(config.kafka)) {
    log(Severity::warning, warning);
  }
}

Journals journals_of(const Config& config) {
  Journals journals;
  for (const Config& shard : shard_configs(config)) {
    journals.insert(TopicNames{shard.kafka.prefix}.journal);
  }
  return journals;
}

std::vector<std::string> topics_of(const Config& config) {
  std::vector<std::string> topics;
  for (const Config& shard : shard_configs(config)) {
    std::ranges::move(TopicNames{shard}.all(), std::back_inserter(topics));
  }
  return topics;
}

/// The calling thread keeps the membership alive, so all that may block has another.
class Service {
 public:
  Service(const Config& config, PolicySource& policy, const AttachmentsOf& attachments_of)
      : cluster_(config.kafka, stop_.get_token()),
        seats_(journals_of(config), cluster_.clock()),
        directory_(cluster_, topics_of(config)),
        group_(cluster_, seats_) {
    for (Config& shard : shard_configs(config)) {
      const Attachments attachments = attachments_of(shard);
      shards_.emplace_back(cluster_, std::move(shard), seats_, policy, attachments);
    }
    lookout_ = std::jthread{[this] { look_out(); }};
  }

  ~Service() { stop_.request_stop(); }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  void run(const std::stop_token& stop) {
    const std::stop_callback pass_on{stop, [this] { stop_.request_stop(); }};
    std::exception_ptr failure;
    while (!std::ranges::all_of(shards_, &ShardThread::stopped)) {
      group_.step();
      if (stop_.stop_requested()) {
        continue;
      }
      failure = common_failure();
      if (failure) {
        stop_.request_stop();
      }
    }
    group_.leave();
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

 private:
  /// That of the first shard, if all have one.
  [[nodiscard]] std::exception_ptr common_failure() const {
    const bool all = std::ranges::all_of(
        shards_, [](const ShardThread& shard) { return shard.failure() != nullptr; });
    return all ? shards_.front().failure() : nullptr;
  }

  /// Its look-ups also tell a process that owns nothing of an outage.
  void look_out() {
    for (cluster_.clock().sleep(1s); !stop_.stop_requested(); cluster_.clock().sleep(1s)) {
      const auto states = directory_.look_up();
      for (ShardThread& shard : shards_) {
        shard.check_topics(directory_, states);
      }
    }
  }

  std::stop_source stop_;
  Cluster cluster_;
  Seats seats_;
  TopicDirectory directory_;
  Group group_;
  std::list<ShardThread> shards_;
  std::jthread lookout_;
};

class Unopposed final : public Mandate {
 public:
  [[nodiscard]] bool held() const override { return true; }
  void doubt() override {}
};

class OpenedJournal final : public JournalLog {
 public:
  OpenedJournal(const KafkaConfig& config, std::stop_token stop)
      : cluster_(config, std::move(stop)), log_(cluster_, cluster_.topics().journal) {
    const std::string& topic = cluster_.topics().journal;
    const std::optional<TopicState> state = find_topic(cluster_, topic, 10s);
    if (!state) {
      throw Refused(
          fmt::format("cannot read topic {}: Kafka at {} has not answered for 10s; check "
                      "kafka.brokers and kafka.properties",
                      topic, config.brokers));
    }
    if (state->missing()) {
      throw Refused(fmt::format("Kafka at {} has no topic {}; check kafka.prefix and kafka.shards",
                                config.brokers, topic));
    }
    if (state->forbidden()) {
      throw Refused(fmt::format("cannot read topic {}: {}", topic, rd_kafka_err2str(state->error)));
    }
  }

  Extent extent() override { return log_.extent(); }
  void seek(std::int64_t position) override { log_.seek(position); }
  std::optional<JournalRecord> read() override { return log_.read(); }
  [[nodiscard]] std::int64_t position() const override { return log_.position(); }
  [[nodiscard]] std::string describe(std::int64_t position) const override {
    return log_.describe(position);
  }

 private:
  Cluster cluster_;
  KafkaLog log_;
};

}  // namespace

void serve(const Config& config, PolicySource& policy, const AttachmentsOf& attachments_of,
           const std::stop_token& stop) {
  announce(config);
  Service{config, policy, attachments_of}.run(stop);
}

void serve_embedded(const Config& config, PolicySource& policy, Audience* audience,
                    const std::stop_token& stop) {
  Cluster cluster{config.kafka, stop};
  Unopposed mandate;
  run_shard(cluster, config, {.mandate = mandate, .policy = policy, .attachments = {audience}});
}

std::unique_ptr<JournalLog> open_journal(const KafkaConfig& config, std::stop_token stop) {
  check_properties(config);
  return std::make_unique<OpenedJournal>(config, std::move(stop));
}

}  // namespace weir::kafka
