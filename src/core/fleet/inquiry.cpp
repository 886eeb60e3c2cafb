#include "core/fleet/inquiry.hpp"

#include <memory>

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
    survey.merge(state->survey(spec.demand, {ledger.avoid()}));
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
