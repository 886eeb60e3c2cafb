// Hands the waiting work to the clusters in order, until the queue or the tick's budget runs out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/fleet/queue.hpp"
#include "core/fleet/recorder.hpp"

namespace weir {

using ClusterRequests = std::vector<std::pair<std::string, ClusterRequest>>;

/// A lone cluster is granted batches of growing size. Where there are several, each job is first
/// put to all of them for a bid, and then granted to the best.
class Dispatcher {
 public:
  Dispatcher(Queue& queue, Recorder& recorder) : queue_(queue), recorder_(recorder) {}

  /// What a cluster has gained in this tick and still has. Under the empty name, what all have.
  void note_reliefs(const std::string& cluster, Reliefs reliefs);
  void begin(const Context& context);
  /// Takes the replies to the last requests, if any. Returns none when the tick's work is done.
  ClusterRequests next(std::vector<ClusterReply> replies);

 private:
  ClusterRequests next_grant();
  ClusterRequests award(const std::vector<ClusterReply>& bids);
  void settle(ClusterReply reply);
  void renew_offer();

  Queue& queue_;
  Recorder& recorder_;
  std::vector<std::string> clusters_;  // Those with nodes.
  std::map<std::string, Reliefs> reliefs_;
  std::string granted_;  // The cluster that has the last grant.
  std::int64_t budget_ = 0;
  std::size_t batch_ = 0;
  Grant grant_;              // The last one.
  std::vector<JobId> jobs_;  // Of its orders.
};

}  // namespace weir
