// Keeps one shard running on a thread of its own, through failures that leave the others be.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <stop_token>
#include <thread>

#include "connectors/kafka/seats.hpp"
#include "connectors/kafka/topics.hpp"
#include "runtime/audience.hpp"

namespace weir::kafka {

/// A shard that fails is withdrawn from the group, so that another process may take it, and is
/// tried again after a pause. It ends on the stop of the cluster that it was given.
class ShardThread {
 public:
  ShardThread(Cluster& cluster, Config config, Seats& seats, PolicySource& policy,
              Attachments attachments);

  /// Starts the shard over, if it is running and one of its topics has gone.
  void check_topics(TopicDirectory& directory, const std::map<std::string, TopicState>& states);

  /// What ended the latest attempt, until the next one is under way.
  [[nodiscard]] std::exception_ptr failure() const;
  /// Whether it has written its last.
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  void work();
  void attempt();

  Cluster& cluster_;
  Config config_;
  TopicNames topics_;
  Seats& seats_;
  PolicySource& policy_;
  Attachments attachments_;
  mutable std::mutex mutex_;
  std::stop_source running_{std::nostopstate};  // Of the attempt that has found its topics.
  std::exception_ptr failure_;
  std::atomic<bool> stopped_ = false;
  std::jthread thread_;
};

}  // namespace weir::kafka
