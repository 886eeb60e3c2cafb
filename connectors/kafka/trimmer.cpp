#include "connectors/kafka/trimmer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "connectors/kafka/topics.hpp"

namespace weir::kafka {
namespace {

/// Trims are minutes apart, so no client is kept between them.
rd_kafka_resp_err_t delete_records(Cluster& cluster, std::int64_t before) {
  const std::string& topic = cluster.topics().journal;
  const TopicDirectory directory{cluster, {topic}};
  const Owned<rd_kafka_DeleteRecords_t> request{
      rd_kafka_DeleteRecords_new(list_of(topic, 0, before).get())};
  const auto event = administer(cluster, directory.client(), [&](auto* options, auto* queue) {
    std::array requests{request.get()};
    rd_kafka_DeleteRecords(directory.client(), requests.data(), requests.size(), options, queue);
  });
  if (const auto error = rd_kafka_event_error(event.get())) {
    return error;
  }
  const auto* results = rd_kafka_DeleteRecords_result_offsets(event.get());
  return results->cnt == 1 ? results->elems->err : RD_KAFKA_RESP_ERR__BAD_MSG;
}

void warn_of_failed_trim(const Cluster& cluster, std::string_view cause) {
  const std::string& topic = cluster.topics().journal;
  cluster.reporter().warn(
      "trim " + topic,
      fmt::format("cannot trim topic {}, so it outgrows journal.retention: {}. If this lasts, "
                  "allow Weir the operation Delete on it",
                  topic, cause));
}

}  // namespace

Trimmer::Trimmer(const Cluster& cluster)
    : thread_([this, &cluster](const std::stop_token& stop) { work(cluster, stop); }) {}

void Trimmer::trim(std::int64_t before) {
  const std::scoped_lock lock{mutex_};
  wanted_ = before;
  asked_.notify_one();
}

void Trimmer::work(const Cluster& parent, const std::stop_token& stop) {
  Cluster cluster{parent, {.kafka = parent.config()}, stop};
  std::unique_lock lock{mutex_};
  while (asked_.wait(lock, stop, [this] { return wanted_.has_value(); })) {
    const std::int64_t before = std::exchange(wanted_, std::nullopt).value_or(0);
    lock.unlock();
    try {
      if (const auto error = delete_records(cluster, before)) {
        warn_of_failed_trim(cluster, rd_kafka_err2str(error));
      }
    } catch (const Interrupted&) {
      return;
    } catch (const std::runtime_error& error) {
      warn_of_failed_trim(cluster, error.what());
    }
    lock.lock();
  }
}

}  // namespace weir::kafka
