#include "connectors/kafka/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr Duration probe_interval = 200ms;
constexpr int probes_per_count = 10;
constexpr std::size_t probes_kept = 2 * (tolerated_lag / probe_interval);

void note_rewinds(Sightings& seen, const Ends& ends) {
  if (seen.probes.empty()) {
    return;
  }
  for (const auto& [name, before] : seen.probes.front().ends) {
    const std::vector<std::int64_t>& after = ends.at(name);
    for (std::size_t index = 0; index < std::min(before.size(), after.size()); ++index) {
      if (after[index] < before[index]) {
        seen.rewound.insert(name);
      }
    }
  }
}

}  // namespace

void Watcher::start() {
  stop();
  directory_.emplace(cluster_, cluster_.topics().all());
  thread_ = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
}

void Watcher::stop() {
  thread_ = {};
  directory_.reset();
  const std::scoped_lock lock{mutex_};
  sightings_ = std::make_shared<Sightings>();
}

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
  const auto states = directory_->look_up();
  for (const auto& [name, state] : states) {
    if (state.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
      seen.partitions[name] = state.partitions;
    } else {
      cluster_.reporter().warn(name,
                               fmt::format("topic {}: {}", name, rd_kafka_err2str(state.error)));
    }
  }
  return !states.empty();
}

bool Watcher::probe(Sightings& seen) {
  Probe result{.asked_at = cluster_.clock().steady()};
  // A failed probe stops the clocks, which no team's topic may do.
  PartitionCounts probed = seen.partitions;
  std::erase_if(probed,
                [&](const auto& topic) { return cluster_.topics().is_of_a_team(topic.first); });
  const auto error = find_ends(directory_->client(), probed, result.ends);
  const Duration now = cluster_.clock().steady();
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (!seen.probes.empty() && now - seen.answered_at > LogThrottle::interval) {
      cluster_.reporter().warn("probe",
                               fmt::format("nothing times out until every partition answers: {}",
                                           rd_kafka_err2str(error)));
    }
    return false;
  }
  note_rewinds(seen, result.ends);
  if (seen.probes.empty() || now - seen.answered_at > tolerated_lag) {
    seen.unbroken_since = now;
  }
  seen.answered_at = now;
  seen.probes.push_front(std::move(result));
  seen.probes.resize(std::min(seen.probes.size(), probes_kept));
  return true;
}

}  // namespace weir::kafka
