#include "agent/copy.hpp"

namespace weir::agent {

About about(const Decision& command) {
  const auto of = [](const JobKey& job, AttemptId id) { return About{{job, id.task}, id.attempt}; };
  if (const auto* place = std::get_if<Place>(&command.payload)) {
    return of(place->job->key, place->attempt);
  }
  if (const auto* migrate = std::get_if<Migrate>(&command.payload)) {
    return of(migrate->job->key, migrate->move->source);
  }
  const auto& release = std::get<Release>(command.payload);
  return of(release.job, release.attempt);
}

const JobSpec& Copy::job() const {
  const auto& payload = origin.decision.payload;
  return migrated() ? *std::get<Migrate>(payload).job : *std::get<Place>(payload).job;
}

const Placement& Copy::placement() const {
  const auto& payload = origin.decision.payload;
  return migrated() ? std::get<Migrate>(payload).move->to : std::get<Place>(payload).placement;
}

}  // namespace weir::agent
