#include "core/fleet/inquiry.hpp"

#include <memory>

#include "core/cluster/placer.hpp"
#include "core/fleet/accounts.hpp"
#include "core/fleet/anchor.hpp"
#include "core/job/status.hpp"
#include "core/migration/corrector.hpp"

namespace weir {
namespace {

std::unique_ptr<ClusterState> revive(const Image& image, const std::string& cluster) {
  auto state = std::make_unique<ClusterState>(cluster);
  state->enter({image.tick, image.now, std::make_shared<const Policy>(image.policy),
                image.ledger.migration_paused()});
  const ClusterImage& saved = image.clusters.at(cluster);
  state->load(saved.ledger, saved.estimates);
  return state;
}

/// The job's waiting tasks from `first` on: all, if they go to one cluster, and otherwise one.
Order order_of(const JobLedger& job, std::int32_t first) {
  Order order{.job = job.spec(),
              .together = needed_together(job),
              .avoid = job.avoid(),
              .anchors = anchors(job)};
  const std::int32_t most = keeps_to_one_cluster(*job.spec()) ? job.size() : 1;
  for (std::int32_t index = first; index < job.size() && std::ssize(order.attempts) < most;
       ++index) {
    if (const Task task = job.task(index); task.phase == TaskPhase::waiting) {
      order.attempts.push_back({index, task.attempts + 1});
      order.homes.push_back(task.home);
    }
  }
  // No real attempt has the number 0.
  while (std::ssize(order.attempts) < order.together) {
    order.attempts.push_back({static_cast<std::int32_t>(order.attempts.size()), 0});
    order.homes.emplace_back();
  }
  return order;
}

/// The pools as the image has them.
Accounts accounts_of(const Image& image) {
  Accounts accounts;
  accounts.set_pools(image.policy.pools);
  for (const auto& [id, job] : image.jobs) {
    accounts.set(id, job.holdings(), job.spec(), queued(job) ? job.count(TaskPhase::waiting) : 0,
                 unplaceable(job));
  }
  for (const auto& [job, held] : image.ledger.holds()) {
    accounts.set_hold(job, &held);
  }
  for (const auto& [name, cluster] : image.clusters) {
    Supply supply;
    for (const NodeId node : cluster.ledger.all_nodes()) {
      supply.count(cluster.ledger.node(node), 1);
    }
    accounts.set_supply(name, supply.take_news(cluster.ledger).value_or(Amounts{}));
  }
  accounts.pools().refresh();
  return accounts;
}

}  // namespace

Survey survey_place(const Image& image, const JobKey& job, const std::string& cluster,
                    std::int32_t task) {
  const JobLedger& ledger = image.jobs.at(image.ledger.id_of(job));
  const JobSpec& spec = *ledger.spec();
  const Accounts accounts = accounts_of(image);
  Order order = anchored(order_of(ledger, task), image.ledger);
  order.rights = std::make_shared<const Rights>(accounts.pools(), accounts.waiter(spec));
  Survey survey{.demand = spec.demand};
  for (const auto& [name, saved] : image.clusters) {
    if (const std::string& only = cluster.empty() ? order.cluster : cluster;
        !only.empty() && name != only) {
      continue;
    }
    const auto state = revive(image, name);
    Claims claims(*state, Corrector(*state).claimants());
    if (spec.demand.resources.bandwidth) {
      claims.hold_against(spec.priority);
    }
    survey.merge(Placer(*state, order).survey());
  }
  return survey;
}

Survey survey_move(const Image& image, const JobKey& job, AttemptId source,
                   const Placement* went_to) {
  const auto state =
      revive(image, image.jobs.at(image.ledger.id_of(job)).attempts().at(source).cluster);
  const Booking& booking = *state->ledger().find_booking(job, source);
  std::vector<Effect> unused;
  Mover mover(*state, unused);
  if (const auto trouble = Examiner(*state, Horizon::soon).examine(booking)) {
    Survey survey = mover.survey(booking, &trouble->link);
    if (went_to == nullptr || (!survey.fits.empty() && survey.fits.front().placement == *went_to) ||
        !cordon_on(state->ledger().node(booking.node), booking)) {
      return survey;
    }
  }
  return mover.survey(booking, nullptr);
}

}  // namespace weir
