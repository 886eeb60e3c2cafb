#include "debug/announcer.hpp"

#include "core/fleet/image.hpp"
#include "core/model/projection.hpp"

namespace weir::debug {

DecisionHeader header_of(const JournalEntry& entry) {
  return {entry.shard, entry.tick.epoch, entry.tick.number, entry.tick.now.wall};
}

Announcer::Announcer(const Image* image) {
  if (image == nullptr) {
    return;
  }
  for (const auto& [id, job] : image->jobs) {
    Run& run = runs_[job.spec()->key] = {job.spec()};
    for (const auto& [leg, attempt] : job.attempts()) {
      run.as_placed[leg.at_leg(0)] = attempt.job;
    }
  }
}

std::vector<Decision> Announcer::decisions(const JournalEntry& entry) {
  std::vector<Decision> decisions;
  for (Effect effect : entry.effects) {
    if (const auto* set = std::get_if<JobSet>(&effect.change)) {
      runs_[effect.job].spec = set->job;
    } else if (std::holds_alternative<JobRetired>(effect.change)) {
      runs_.erase(effect.job);
    } else if (auto* placed = std::get_if<Placed>(&effect.change)) {
      Run& run = runs_.at(effect.job);
      placed->job = run.as_placed[placed->attempt] = run.spec;
    } else if (auto* migrated = std::get_if<Migrated>(&effect.change)) {
      migrated->job = runs_.at(effect.job).as_placed.at(migrated->move->source.at_leg(0));
    }
    if (effect.decision) {
      decisions.push_back({*effect.decision, announcement_of(effect).value()});
    }
  }
  return decisions;
}

}  // namespace weir::debug
