// What the fleet does between ticks: it loads, saves and inspects the whole state.
#include <algorithm>
#include <iterator>

#include "core/fleet/fleet.hpp"

namespace weir {

void Fleet::begin_load(const std::shared_ptr<const Image>& image) {
  live_ = false;
  set_policy(image->policy);
  context_ = {image->tick, image->now, context_.policy, image->ledger.migration_paused(),
              image->watch.now()};
  epoch_ = image->epoch;
  recorder_.load(image->ledger, image->mix);
  for (const auto& [job, held] : image->ledger.holds()) {
    accounts_.set_hold(job, &held);
  }
  recorder_.watch() = image->watch;
  router_.load(image->recency);
  for (const auto& [id, job] : image->jobs) {
    question_.jobs.emplace_back(
        id,
        JobRequest{.context = context_, .mode = JobRequest::Mode::restore, .image{image, &job}});
  }
  for (const auto& [name, cluster] : image->clusters) {
    question_.clusters.emplace_back(name, LoadImage{context_, {image, &cluster}});
  }
  phase_ = Phase::ask;
}

void Fleet::begin_save() {
  answer_ = std::make_shared<Image>(Image{context_.tick,
                                          epoch_,
                                          context_.now,
                                          *context_.policy,
                                          recorder_.ledger(),
                                          router_.recency(),
                                          {},
                                          {},
                                          recorder_.watch(),
                                          *recorder_.mix()});
  ask_all(JobRequest::Mode::save, SaveImage{});
}

void Fleet::begin_inspection() {
  answer_ = Inspection{recorder_.ledger().describe() + recorder_.watch().describe()};
  ask_all(JobRequest::Mode::inspect, Inspect{});
}

void Fleet::ask_all(JobRequest::Mode mode, const ClusterRequest& request) {
  for (const JobId job : recorder_.ledger().all_jobs()) {
    question_.jobs.emplace_back(job, JobRequest{.mode = mode});
  }
  for (const auto& [cluster, nodes] : recorder_.ledger().clusters()) {
    question_.clusters.emplace_back(cluster, request);
  }
  phase_ = Phase::ask;
}

void Fleet::absorb_answers(Replies replies) {
  if (auto* inspection = std::get_if<Inspection>(&answer_.value())) {
    for (ClusterReply& reply : replies.clusters) {
      inspection->ledger += reply.inspection.ledger;
      std::ranges::move(reply.inspection.faults, std::back_inserter(inspection->faults));
    }
    for (const JobReply& reply : replies.jobs) {
      inspection->ledger += reply.ledger;
    }
    return;
  }
  Image& image = *std::get<std::shared_ptr<Image>>(answer_.value());
  for (std::size_t index = 0; index < replies.clusters.size(); ++index) {
    image.clusters[asked_clusters_[index]] = std::move(*replies.clusters[index].image);
  }
  for (std::size_t index = 0; index < replies.jobs.size(); ++index) {
    image.jobs[asked_jobs_[index]] = std::move(*replies.jobs[index].image);
  }
}

}  // namespace weir
