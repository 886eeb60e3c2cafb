// The fleet actor: it owns the queue and the timers, and its cluster and job actors.
#include <map>

#include "actors/shell.hpp"
#include "core/job/job.hpp"
#include "core/model/lookup.hpp"

namespace weir::actors {
namespace {

class FleetShell final : public Shell<FleetActor> {
 public:
  FleetShell(caf::actor_config& config, Desk* desk) : Shell(config, desk, "fleet") {}

  void on_exit() override {
    jobs_.clear();
    for (const auto& [name, cluster] : std::exchange(clusters_, {})) {
      send_exit(cluster, caf::exit_reason::user_shutdown);
    }
  }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](Letter<StepTick>& letter) {
          fleet_.begin_tick(std::move(letter.body.tick));
          go_on_if_complete();
        },
        [this](Letter<RestoreTick>& letter) {
          fleet_.begin_restore(std::move(letter.body.tick), std::move(letter.body.effects));
          go_on_if_complete();
        },
        [this](Letter<Inspect>&) {
          fleet_.begin_inspection();
          go_on_if_complete();
        },
        [this](Letter<ViewState>&) {
          fleet_.begin_view();
          go_on_if_complete();
        },
        [this](Letter<std::shared_ptr<Image>>& letter) {
          fleet_.begin_load(letter.body);
          go_on_if_complete();
        },
        [this](Letter<JobReply>& letter) {
          if (letter.body.retired) {
            jobs_.erase(round_.jobs[letter.slot].first);
          }
          job_replies_.receive(letter, [this](std::size_t slot) { ask_job(slot); });
          go_on_if_complete();
        },
        [this](Letter<ClusterReply>& letter) {
          cluster_replies_.receive(letter, [this](std::size_t slot) { ask_cluster(slot); });
          go_on_if_complete();
        },
    };
  }

 private:
  /// The barrier between two rounds.
  void go_on_if_complete() {
    if (!job_replies_.complete() || !cluster_replies_.complete()) {
      return;
    }
    round_ = fleet_.next({job_replies_.take(), cluster_replies_.take()});
    if (!round_.empty()) {
      cluster_replies_.start(round_.clusters.size(),
                             [this](std::size_t slot) { ask_cluster(slot); });
      job_replies_.start(round_.jobs.size(), [this](std::size_t slot) { ask_job(slot); });
    } else {
      desk()->deliver(fleet_.take_result());
    }
  }

  void ask_job(std::size_t slot) {
    if (const std::size_t soon = slot + look_ahead; soon < round_.jobs.size()) {
      if (const JobActor* job = lookup(jobs_, round_.jobs[soon].first)) {
        prefetch_actor<Job>(*job);
      }
    }
    auto& [id, request] = round_.jobs[slot];
    JobActor& job = jobs_[id];
    if (!job) {
      job = spawn_job(system(), desk(), this);
    }
    post(job, std::move(request), slot);
  }

  void ask_cluster(std::size_t slot) {
    auto& [name, request] = round_.clusters[slot];
    ClusterActor& cluster = clusters_[name];
    if (!cluster) {
      cluster = spawn_cluster(system(), desk(), this, name);
    }
    post(cluster, std::move(request), slot);
  }

  Fleet fleet_;
  absl::flat_hash_map<JobId, JobActor> jobs_;
  std::map<std::string, ClusterActor> clusters_;

  // Of the request in progress.
  Round round_;
  Gather<JobReply> job_replies_;
  Gather<ClusterReply> cluster_replies_;
};

}  // namespace

FleetActor spawn_fleet(caf::actor_system& system, Desk* desk) {
  return system.spawn<FleetShell>(desk);
}

}  // namespace weir::actors
