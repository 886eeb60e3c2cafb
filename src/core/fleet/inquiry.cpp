#include "core/fleet/inquiry.hpp"

#include <memory>

#include "core/cluster/placer.hpp"
#include "core/fleet/accounts.hpp"
#include "core/fleet/anchor.hpp"
#include "core/job/status.hpp"
#include "core/migration/corrector.hpp"

namespace weir {
namespace {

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

}  // namespace

Survey survey_place(Mirror& mirror, const JobKey& job, const std::string& cluster,
                    std::int32_t task) {
  const JobLedger& ledger = *mirror.find_job(job);
  const JobSpec& spec = *ledger.spec();
  const Accounts& accounts = mirror.accounts();
  Order order = anchored(order_of(ledger, task), mirror.ledger());
  order.rights = std::make_shared<const Rights>(accounts.pools(), accounts.waiter(spec));
  Survey survey{.demand = spec.demand};
  for (const auto& [name, nodes] : mirror.ledger().clusters()) {
    if (const std::string& only = cluster.empty() ? order.cluster : cluster;
        !only.empty() && name != only) {
      continue;
    }
    ClusterState& state = mirror.cluster(name);
    Claims claims(state, Corrector(state).claimants());
    if (spec.demand.resources.bandwidth) {
      claims.hold_against(spec.priority);
    }
    survey.merge(Placer(state, order).survey());
  }
  return survey;
}

Survey survey_move(Mirror& mirror, const JobKey& job, AttemptId source, const Placement* went_to) {
  ClusterState& state = mirror.cluster(mirror.find_job(job)->attempts().at(source).cluster);
  const Booking& booking = *state.ledger().find_booking(job, source);
  std::vector<Effect> unused;
  Mover mover(state, unused);
  if (const auto trouble = Examiner(state, Horizon::soon).examine(booking)) {
    Survey survey = mover.survey(booking, &trouble->link);
    if (went_to == nullptr || (!survey.fits.empty() && survey.fits.front().placement == *went_to) ||
        !cordon_on(state.ledger().node(booking.node), booking)) {
      return survey;
    }
  }
  return mover.survey(booking, nullptr);
}

}  // namespace weir
