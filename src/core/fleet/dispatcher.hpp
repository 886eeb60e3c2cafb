// Hands the waiting work to the clusters in order, until the queue or the tick's budget runs out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/fleet/advocate.hpp"
#include "core/objectives/deferrals.hpp"

namespace weir {

using ClusterRequests = std::vector<std::pair<std::string, ClusterRequest>>;

/// A lone cluster is granted batches of growing size, or one order at a time where pools take
/// turns. Where there are several, each job is first put to all of them for a bid, and then granted
/// to the best. A job that misses may petition them all for a plan.
class Dispatcher {
 public:
  Dispatcher(Queue& queue, Accounts& accounts, Advocate& advocate, Deferrals& deferrals,
             Recorder& recorder, const Context& context)
      : queue_(queue),
        accounts_(accounts),
        advocate_(advocate),
        deferrals_(deferrals),
        recorder_(recorder),
        context_(context) {}

  /// What a cluster has gained in this tick and still has. Under the empty name, what all have.
  void note_reliefs(const std::string& cluster, Reliefs reliefs);
  void begin();
  /// Takes the replies to the last requests, if any. Returns none when the tick's work is done, or
  /// when it pauses.
  ClusterRequests next(std::vector<ClusterReply> replies);
  /// Whether a hold has changed, and the mail has to be delivered before it goes on.
  [[nodiscard]] bool paused() const { return paused_; }
  /// Ends the tick's offer, and returns the jobs that have yet to hear why they wait.
  std::map<JobId, JobStatus> close();

 private:
  enum class Asked : std::uint8_t { nothing, bids, grant, kept_plan, plans };

  ClusterRequests next_grant();
  /// Returns a petition for a job that its quota stops, if it may plan, or a tentative order.
  ClusterRequests add_order(JobId job, std::int64_t& room);
  /// Asks every cluster where it could hold all of a job that may wait for a better hour.
  ClusterRequests ask_timing(JobId job);
  ClusterRequests choose_time(const std::vector<ClusterReply>& bids);
  void make_way(const OrderResult& result, const std::string& cluster);
  ClusterRequests award(const std::vector<ClusterReply>& bids);
  ClusterRequests settle(ClusterReply reply);
  void record_prices(OrderResult& result);
  void accept(JobId job, std::vector<Effect> placed);
  ClusterRequests miss(JobId job, const Order& order, Miss miss, bool personal);
  ClusterRequests set_back(JobId job, Setback setback, bool plans);
  void choose_plan(std::vector<ClusterReply> replies);
  void take_up(const std::string& cluster, std::optional<Proposal> proposal);
  void set_aside(JobId job, Setback setback);
  ClusterRequests to_all(Asked asked, const ClusterRequest& request);
  void renew_offer();
  void reopen_relieved();
  void reopen_hindered();

  Queue& queue_;
  Accounts& accounts_;
  Advocate& advocate_;
  Deferrals& deferrals_;
  Recorder& recorder_;
  const Context& context_;
  std::vector<std::string> clusters_;  // Those with nodes.
  std::map<std::string, Reliefs> reliefs_;
  std::string granted_;  // The cluster that has the last grant, or the hold that is looked at.
  std::int64_t budget_ = 0;
  std::size_t batch_ = 0;
  Asked asked_ = Asked::nothing;
  bool paused_ = false;
  bool placed_ = false;      // Since the classes that want company were last opened.
  Grant grant_;              // The last one.
  std::vector<JobId> jobs_;  // Of its orders, or the one of the petition.
  Petition petition_;
  Setback setback_;  // Of the petitioner.
};

}  // namespace weir
