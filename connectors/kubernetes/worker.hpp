// The thread that serves one cluster, so that no cluster waits for another.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "connectors/kubernetes/caller.hpp"
#include "connectors/kubernetes/watch.hpp"
#include "kubernetes/bridge.hpp"
#include "runtime/audience.hpp"
#include "runtime/log.hpp"

namespace weir::kubernetes {

/// What committed ticks have brought, for one cluster.
struct News {
  std::vector<std::shared_ptr<const std::vector<Effect>>> effects;
  std::optional<Policy> policy;
  std::vector<std::pair<std::int64_t, Reject>> rejects;
  std::optional<std::int64_t> committed;  // Of its events, in all.
  std::optional<std::vector<Declaration>> verdicts;
};

/// The public functions are for the shard's thread.
class Worker {
 public:
  struct Setting {
    KubernetesCluster cluster;
    std::string shard;
    Audience* audience = nullptr;  // May be null.
    std::function<void()> wake;
  };

  Worker(Setting setting, const ImageView& state, std::uint64_t epoch);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  void tell(News news);
  /// These throw what has ended the thread, which is a fault in Weir.
  std::optional<Event> next_event();
  std::optional<std::vector<Declaration>> take_declarations();

 private:
  void run(const std::stop_token& stop);
  /// Returns whether every watch is current.
  bool watch(Duration now);
  void hear_answers(Duration now, bool current);
  void hear_news();
  void hand_over();
  void note_failure(std::string_view what, const Reply& reply, Duration now);
  void renew_credentials(Duration now);

  Setting setting_;
  Bridge bridge_;
  Client client_{false};  // With a connection each, a watch that stalls holds up no other.
  std::deque<Watch> watches_;
  Caller caller_;
  std::optional<Duration> credentials_read_;
  bool current_ = false;
  bool troubled_ = true;  // Since it was last said to be connected.
  LogThrottle warnings_;

  std::mutex mutex_;
  std::vector<News> news_;
  std::deque<Event> events_;
  std::optional<std::vector<Declaration>> declarations_;
  std::exception_ptr failure_;

  std::jthread thread_;
};

}  // namespace weir::kubernetes
