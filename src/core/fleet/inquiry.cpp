#include "core/fleet/inquiry.hpp"

#include <memory>

#include "core/job/status.hpp"
#include "core/migration/corrector.hpp"

namespace weir {
namespace {

std::unique_ptr<ClusterState> revive(const Image& image, const std::string& cluster) {
  auto state = std::make_unique<ClusterState>(cluster);
  state->enter({image.tick, image.now, std::make_shared<const Policy>(image.policy),
                image.ledger.migration_paused()});
  state->load(image.clusters.at(cluster));
  return state;
}

/// Books as many of a gang's tasks as fit, unless all do. Returns how many it has booked.
std::int32_t book_short_gang(ClusterState& state, const JobLedger& job) {
  const std::int32_t together = needed_together(job);
  std::vector<Effect> booked;
  for (std::int32_t task = 0; together > 1 && task < together; ++task) {
    auto outcome = state.find(job.spec()->demand, {job.avoid()});
    auto* found = std::get_if<Found>(&outcome);
    if (found == nullptr) {
      return task;
    }
    // No real attempt has the number 0.
    const Placed placed{
        .attempt = {task, 0}, .placement = std::move(found->placement), .job = job.spec()};
    state.apply(booked.emplace_back(Effect{job.spec()->key, state.name, placed}));
  }
  state.take_back(booked);
  return 0;
}

}  // namespace

Survey survey_place(const Image& image, const JobKey& job, const std::string& cluster) {
  const JobLedger& ledger = image.jobs.at(image.ledger.id_of(job));
  const JobSpec& spec = *ledger.spec();
  Survey survey{.demand = spec.demand};
  for (const auto& [name, saved] : image.clusters) {
    if (!cluster.empty() && name != cluster) {
      continue;
    }
    const auto state = revive(image, name);
    Claims claims(*state, Corrector(*state).claimants());
    if (spec.demand.resources.bandwidth) {
      claims.hold_against(spec.priority);
    }
    const std::int32_t fitted = book_short_gang(*state, ledger);
    Survey part = state->survey(spec.demand, {ledger.avoid()});
    part.gang_fitted = fitted;
    survey.merge(std::move(part));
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
