// Takes each event of a tick to its owner, or refuses it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <functional>
#include "core/fleet/admission.hpp"
#include "core/fleet/recency.hpp"
#include "core/fleet/recorder.hpp"

namespace weir {

/// Each step takes its events in their order. Jobs go before the fleet's shape, so that work which
/// finished on a node that is lost in the same tick counts as done; samples go after it, so that
/// they find their node.
class Router {
 public:
  explicit Router(Recorder& recorder) : recorder_(recorder) {}

  void route_job_events(const Tick& tick, const Policy& policy, const PoolTree& pools,
                        std::size_t waiting_jobs);
  /// Once the jobs have answered: the journal lacks a submit that was refused, so a restore would
  /// not know of it.
  void note_submits(const Tick& tick);
  void route_topology(const Tick& tick);
  /// After the topology. `waits` says whether a job that was admitted still wants its place.
  void route_adoptions(const std::function<bool(JobId)>& waits);
  /// And reports.
  void route_samples(const Tick& tick);
  void judge_silence(const ReconciliationPolicy& policy);
  void answer_pings(const Tick& tick);

  /// On a restore, in place of the first three steps: notes what they would have noted.
  void observe(const Tick& tick);

  [[nodiscard]] const Recency& recency() const { return recency_; }
  void load(const Recency& recency) { recency_ = recency; }

 private:
  void submit(const Tick& tick, std::size_t index, Admission& admission,
              std::int64_t& waiting_room);
  void set_node(const Tick& tick, std::size_t index);
  void drain(const Tick& tick, std::size_t index);
  void load(const Tick& tick, std::size_t index, const Admission& admission);
  void tariff(const Tick& tick, std::size_t index);
  void acknowledge(const Ack& ack, WallTime now);
  /// For a finish, a cancel or a rollback.
  void to_job(const Tick& tick, std::size_t index, const Admission& admission, const JobKey& key,
              const std::string& field);
  bool may_join(std::size_t index, const std::string& kind, const std::string& name,
                const std::string& cluster, const std::string* present);
  void route_sample(const Event& event, std::size_t index);
  void route_report(const Event& event, std::size_t index);
  bool in_time(const Event& event, const Moment& now);
  void record(Effect effect) { recorder_.record(std::move(effect), Recorder::Author::fleet); }

  Recorder& recorder_;
  Recency recency_;
  Recency submits_;              // Of the tick in progress, until they are noted.
  std::set<JobId> resized_;      // In the tick in progress.
  std::vector<JobKey> adopted_;  // Likewise.
};

}  // namespace weir
