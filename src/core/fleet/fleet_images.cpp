// What the fleet does between ticks: it loads, shows and inspects the whole state.
#include <algorithm>
#include <iterator>

#include "core/fleet/fleet.hpp"

namespace weir {

Image ImageView::copy() const {
  Image image{{tick, epoch, now, policy, *ledger, *recency, {}, {}, *watch, *mix}};
  for (const auto& [id, job] : jobs) {
    image.jobs.emplace_hint(image.jobs.end(), id, *job);
  }
  for (const auto& [name, cluster] : clusters) {
    ClusterImage& copied = image.clusters[name] = {*cluster.ledger, *cluster.estimates};
    for (const auto& [id, parts] : cluster.nodes) {
      NodeImage& node = copied.nodes[id] = {*parts.node};
      for (const Card* card : parts.cards) {
        node.cards.push_back(*card);
      }
    }
  }
  return image;
}

void Fleet::begin_load(const std::shared_ptr<Image>& image) {
  live_ = false;
  set_policy(image->policy);
  context_ = {image->tick,        image->now,
              context_.policy,    image->ledger.migration_paused(),
              image->watch.now(), image->ledger.tariffs().book()};
  epoch_ = image->epoch;
  recorder_.load(std::move(image->ledger), image->mix);
  for (const auto& [job, held] : recorder_.ledger().holds()) {
    accounts_.set_hold(job, &held);
  }
  recorder_.watch() = image->watch;
  router_.load(image->recency);
  for (auto& [id, job] : image->jobs) {
    question_.jobs.emplace_back(
        id,
        JobRequest{.context = context_, .mode = JobRequest::Mode::restore, .image{image, &job}});
  }
  for (auto& [name, cluster] : image->clusters) {
    question_.clusters.emplace_back(name, LoadImage{context_, {image, &cluster}});
  }
  phase_ = Phase::ask;
}

void Fleet::begin_view() {
  answer_ = ImageView{{.tick = context_.tick,
                       .epoch = epoch_,
                       .now = context_.now,
                       .policy = *context_.policy,
                       .ledger = &recorder_.ledger(),
                       .recency = &router_.recency(),
                       .watch = &recorder_.watch(),
                       .mix = recorder_.mix().get()}};
  ask_all(JobRequest::Mode::view, ViewState{});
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
  auto& view = std::get<ImageView>(answer_.value());
  for (std::size_t index = 0; index < replies.clusters.size(); ++index) {
    view.clusters[asked_clusters_[index]] = std::move(replies.clusters[index].view);
  }
  for (std::size_t index = 0; index < replies.jobs.size(); ++index) {
    view.jobs[asked_jobs_[index]] = replies.jobs[index].view;
  }
}

}  // namespace weir
