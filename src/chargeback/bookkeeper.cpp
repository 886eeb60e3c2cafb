#include "chargeback/bookkeeper.hpp"

#include <utility>

#include "core/fleet/image.hpp"
#include "core/model/overloaded.hpp"

namespace weir::chargeback {

Bookkeeper::Bookkeeper(Meter& meter, const Image* image) : meter_(meter), capacity_(image) {
  if (image == nullptr) {
    return;
  }
  pools_ = PoolTree{image->policy.pools};
  fleet_ = capacity_.total();
  meter_.set_reservations({pools_, fleet_});
  for (const auto& [id, job] : image->jobs) {
    jobs_[job.spec()->key] = job.spec();
    for (const auto& [leg, attempt] : job.attempts()) {
      book(attempt.job, leg);
    }
  }
}

void Bookkeeper::take(const Tick& tick, const std::vector<Effect>& effects) {
  for (const Effect& effect : effects) {
    capacity_.apply(effect);
    apply(effect);
  }
  if (tick.policy) {
    pools_ = PoolTree{tick.policy->pools};
  }
  if (Amounts fleet = capacity_.total(); tick.policy || fleet != fleet_) {
    fleet_ = std::move(fleet);
    meter_.set_reservations({pools_, fleet_});
  }
}

/// The tasks of a node that is removed or lost are Freed in the same tick.
void Bookkeeper::apply(const Effect& effect) {
  std::visit(Overloaded{
                 [&](const JobSet& set) { jobs_[effect.job] = set.job; },
                 [&](const JobRetired&) { jobs_.erase(effect.job); },
                 [&](const Placed& placed) { book(jobs_.at(effect.job), placed.attempt); },
                 [&](const Migrated& migrated) {
                   if (migrated.step == Step::precopy) {
                     const AttemptId target = migrated.move->target();
                     booked_.at(std::pair{effect.job, target.at_leg(0)}).legs.insert(target.leg);
                   }
                 },
                 [&](const Freed& freed) { free(effect.job, freed.attempt); },
                 [](const auto&) {},
             },
             effect.change);
}

void Bookkeeper::book(const std::shared_ptr<const JobSpec>& job, AttemptId leg) {
  const auto [entry, first] = booked_.try_emplace(std::pair{job->key, leg.at_leg(0)}, Booked{job});
  entry->second.legs.insert(leg.leg);
  if (first) {
    meter_.book(job->pool, amounts_of(job->demand.resources), 1);
  }
}

void Bookkeeper::free(const JobKey& job, AttemptId leg) {
  const std::pair key{job, leg.at_leg(0)};
  Booked& booked = booked_.at(key);
  booked.legs.erase(leg.leg);
  if (booked.legs.empty()) {
    meter_.book(booked.job->pool, amounts_of(booked.job->demand.resources), -1);
    booked_.erase(key);
  }
}

}  // namespace weir::chargeback
