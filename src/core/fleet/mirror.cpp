#include "core/fleet/mirror.hpp"

#include <utility>

#include "core/model/lookup.hpp"

namespace weir {

std::shared_ptr<Image> copy_for_mirror(const Image& image) {
  auto copy = std::make_shared<Image>(Image{{.tick = image.tick,
                                             .epoch = image.epoch,
                                             .now = image.now,
                                             .policy = image.policy,
                                             .ledger = image.ledger,
                                             .recency = image.recency,
                                             .jobs = image.jobs,
                                             .watch = image.watch,
                                             .mix = image.mix}});
  for (const auto& [name, cluster] : image.clusters) {
    copy->clusters[name] = {cluster.ledger, cluster.estimates};
  }
  return copy;
}

Mirror::Mirror(const std::shared_ptr<Image>& image) {
  fleet_.begin_load(image);
  run(nullptr);
}

void Mirror::follow(std::shared_ptr<const Tick> tick, std::vector<Effect> effects,
                    const NodeNews* news) {
  fleet_.begin_restore(std::move(tick), std::move(effects));
  run(news);
}

const JobLedger* Mirror::find_job(const JobKey& key) const {
  const JobId* id = ledger().find_job(key);
  return id != nullptr ? &jobs_.at(*id).ledger() : nullptr;
}

ClusterState& Mirror::cluster(const std::string& name) {
  ClusterState& state = clusters_.at(name).state();
  state.enter(context());
  return state;
}

void Mirror::run(const NodeNews* news) {
  for (Round round = fleet_.next({}); !round.empty();) {
    Replies replies;
    for (auto& [name, request] : round.clusters) {
      replies.clusters.push_back(serve(name, request, news));
    }
    replies.jobs.reserve(round.jobs.size());
    for (const auto& [id, request] : round.jobs) {
      if (replies.jobs.emplace_back(jobs_[id].handle(request)).retired) {
        jobs_.erase(id);
      }
    }
    round = fleet_.next(std::move(replies));
  }
  fleet_.take_result();
}

ClusterReply Mirror::serve(const std::string& name, ClusterRequest& request, const NodeNews* news) {
  Cluster& cluster = clusters_.try_emplace(name, name).first->second;
  if (const auto* load = std::get_if<LoadImage>(&request)) {
    return cluster.load(*load);
  }
  auto& update = std::get<ClusterUpdate>(request);
  const NodeReports* reports =
      update.review && news != nullptr ? lookup(news->by_cluster, name) : nullptr;
  cluster.begin_update(std::move(update));
  if (reports != nullptr) {
    for (const auto& [node, report] : *reports) {
      cluster.absorb(node, report);
    }
  }
  return cluster.end_update();
}

}  // namespace weir
