// A thread that keeps asking where the topics end. Its answers show how far behind Weir is, which
// partitions exist, and whether the cluster is there at all.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "connectors/kafka/bell.hpp"
#include "connectors/kafka/topics.hpp"

namespace weir::kafka {

struct Probe {
  Duration asked_at{};
  Ends ends;
};

struct Sightings {
  std::deque<Probe> probes;  // The latest few, newest first.
  Duration unbroken_since{};
  Duration answered_at{};
  /// Known even while a partition without a leader makes every probe fail.
  PartitionCounts partitions;
  std::set<std::string> rewound;  // Topics that once ended earlier than they had before.
};

class Watcher {
 public:
  /// Rings the bell whenever it has looked.
  Watcher(Cluster& cluster, Bell& bell) : cluster_(cluster), bell_(bell) {}

  /// Only an owner needs it. Each start begins with no sightings.
  void start();
  void stop();

  [[nodiscard]] std::shared_ptr<const Sightings> sightings() const;

 private:
  void watch(const std::stop_token& stop);
  bool count_partitions(Sightings& seen);
  bool probe(Sightings& seen);

  Cluster& cluster_;
  Bell& bell_;
  std::optional<TopicDirectory> directory_;
  mutable std::mutex mutex_;
  std::condition_variable_any pause_;
  std::shared_ptr<const Sightings> sightings_ = std::make_shared<Sightings>();
  std::jthread thread_;
};

}  // namespace weir::kafka
