#include "connectors/kafka/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr Duration probe_interval = 200ms;
constexpr int probes_per_count = 10;
constexpr std::size_t probes_kept = 2 * (tolerated_lag / probe_interval);
constexpr int probe_timeout_ms = 1500;

}  // namespace

void Bell::ring() {
  const std::scoped_lock lock{mutex_};
  rung_ = true;
  condition_.notify_one();
}

void Bell::wait(Duration limit) {
  std::unique_lock lock{mutex_};
  condition_.wait_for(lock, limit, [this] { return rung_; });
  rung_ = false;
}

Watcher::Watcher(Cluster& cluster, Bell& bell)
    : cluster_(cluster),
      bell_(bell),
      directory_(cluster),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

std::shared_ptr<const Sightings> Watcher::sightings() const {
  const std::scoped_lock lock{mutex_};
  return sightings_;
}

void Watcher::watch(const std::stop_token& stop) {
  Sightings seen;
  int successes = 0;
  while (!stop.stop_requested()) {
    // A probe cannot tell a lost partition from a lost cluster, so a count follows each failure.
    const bool answered = successes % probes_per_count != 0 || count_partitions(seen);
    successes = answered && probe(seen) ? successes % probes_per_count + 1 : 0;
    std::unique_lock lock{mutex_};
    sightings_ = std::make_shared<Sightings>(seen);
    bell_.ring();
    pause_.wait_for(lock, stop, probe_interval, [] { return false; });
  }
}

bool Watcher::count_partitions(Sightings& seen) {
  const auto states = directory_.look_up();
  for (const auto& [name, state] : states) {
    cluster_.report_reachable();
    if (state.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      cluster_.warn(name, fmt::format("topic {}: {}", name, rd_kafka_err2str(state.error)));
    } else if (name != cluster_.topics().decisions) {
      seen.partitions[name] = state.partitions;
    }
  }
  return !states.empty();
}

bool Watcher::probe(Sightings& seen) {
  Probe result{.asked_at = cluster_.clock().steady()};
  const PartitionList list{rd_kafka_topic_partition_list_new(0)};
  for (const auto& [name, count] : seen.partitions) {
    result.ends[name].resize(static_cast<std::size_t>(count));
    for (std::int32_t partition = 0; partition < count; ++partition) {
      rd_kafka_topic_partition_list_add(list.get(), name.c_str(), partition)->offset =
          RD_KAFKA_OFFSET_END;
    }
  }
  if (list->cnt == 0) {
    return false;
  }
  auto error = rd_kafka_offsets_for_times(directory_.client(), list.get(), probe_timeout_ms);
  for (const auto& entry : std::span(list->elems, list->cnt)) {
    result.ends[entry.topic].at(static_cast<std::size_t>(entry.partition)) = entry.offset;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR && entry.offset < 0) {
      error = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    }
  }
  const Duration now = cluster_.clock().steady();
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (!seen.probes.empty() && now - seen.answered_at > LogThrottle::interval) {
      cluster_.warn("probe", fmt::format("nothing times out until every partition answers: {}",
                                         rd_kafka_err2str(error)));
    }
    return false;
  }
  if (seen.probes.empty() || now - seen.answered_at > tolerated_lag) {
    seen.unbroken_since = now;
  }
  seen.answered_at = now;
  seen.probes.push_front(std::move(result));
  seen.probes.resize(std::min(seen.probes.size(), probes_kept));
  return true;
}

}  // namespace weir::kafka
