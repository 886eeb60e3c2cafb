#include "core/fleet/cluster_alarms.hpp"

#include <algorithm>

namespace weir {

std::optional<EngineTime> earlier_of(std::optional<EngineTime> one,
                                     std::optional<EngineTime> other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

void ClusterAlarms::set(const std::string& cluster, const ClusterAlarm& alarm) {
  if (alarm.engine || alarm.metrics || alarm.wall) {
    alarms_[cluster] = alarm;
  } else {
    alarms_.erase(cluster);
  }
}

std::set<std::string> ClusterAlarms::due(const Moment& now) const {
  std::set<std::string> clusters;
  for (const auto& [cluster, alarm] : alarms_) {
    if (alarm.engine.value_or(EngineTime::max()) <= now.engine ||
        alarm.metrics.value_or(EngineTime::max()) <= now.metrics ||
        alarm.wall.value_or(WallTime::max()) <= now.wall) {
      clusters.insert(cluster);
    }
  }
  return clusters;
}

void ClusterAlarms::add_to(Wakeup& wakeup, const Moment& now) const {
  for (const auto& [cluster, alarm] : alarms_) {
    wakeup.engine = earlier_of(wakeup.engine, alarm.engine);
    wakeup.metrics = earlier_of(wakeup.metrics, alarm.metrics);
    if (alarm.wall) {
      wakeup.engine = earlier_of(wakeup.engine, now.engine + (*alarm.wall - now.wall));
    }
  }
}

}  // namespace weir
