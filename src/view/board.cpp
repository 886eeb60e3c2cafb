#include "view/board.hpp"

#include <utility>

#include "core/model/lookup.hpp"
#include "core/model/projection.hpp"

namespace weir::view {
namespace {

std::shared_ptr<const JobSpec> lightened(const std::shared_ptr<const JobSpec>& job) {
  if (job->spec.size() <= spec_bytes_kept) {
    return job;
  }
  auto light = std::make_shared<JobSpec>(*job);
  light->spec.clear();
  light->spec.shrink_to_fit();
  return light;
}

}  // namespace

Board::Board(std::string shard, const std::shared_ptr<Image>& image)
    : shard_(std::move(shard)),
      mirror_(image ? std::make_unique<Mirror>(image) : std::make_unique<Mirror>()),
      known_after_(tick()) {
  mirror_->each_job([&](JobId, const JobLedger& job) {
    specs_.emplace(job.spec()->key, lightened(job.spec()));
    migrations_.adopt(job);
  });
}

void Board::take(CommittedTick committed) {
  const std::shared_ptr<const Tick> tick = std::move(committed.tick);
  link_history_.record_if_due(*mirror_, tick->now.wall);
  forget_old();
  for (Decision& reject : committed.rejects) {
    decisions_.push_back({tick->epoch, tick->number, tick->now.wall, std::move(reject)});
  }
  for (const Effect& effect : committed.effects) {
    note(*tick, effect);
  }
  final_statuses_.clear();
  mirror_->follow(tick, std::move(committed.effects), committed.node_news.get());
  migrations_.conclude(*mirror_);
  note_pressures(*tick);
}

void Board::note_pressures(const Tick& tick) {
  for (const Event& event : tick.events) {
    const auto* sample = std::get_if<Sample>(&event.payload);
    if (sample != nullptr && sample->pressure != Pressure{} &&
        mirror_->ledger().find_node(sample->node) != nullptr) {
      for (const auto part : {&Pressure::cpu, &Pressure::memory, &Pressure::io}) {
        if (sample->pressure.*part) {
          pressures_[sample->node].*part = sample->pressure.*part;
        }
      }
    }
  }
}

Pressure Board::pressure(const std::string& node) const {
  const Pressure* known = lookup(pressures_, node);
  return known != nullptr ? *known : Pressure{};
}

PublishedDecision Board::published(const Announced& announced) const {
  return {{shard_, announced.epoch, announced.tick, announced.time}, announced.decision};
}

void Board::forget_old() {
  while (decisions_.size() > decisions_kept) {
    known_after_ = decisions_.front().tick;
    decisions_.pop_front();
    ++forgotten_;
  }
  while (ended_.size() > ended_jobs_kept) {
    ended_.pop_front();
  }
}

/// The mirror is still at the tick before.
void Board::note(const Tick& tick, const Effect& effect) {
  if (const auto* set = std::get_if<JobSet>(&effect.change)) {
    specs_[effect.job] = lightened(set->job);
  } else if (const auto* told = std::get_if<StatusSet>(&effect.change);
             told != nullptr && told->status.state > JobState::running) {
    final_statuses_[effect.job] = told->status;
  } else if (const auto* removed = std::get_if<NodeRemoved>(&effect.change)) {
    pressures_.erase(removed->name);
  } else if (const auto* retired = std::get_if<JobRetired>(&effect.change)) {
    if (auto known = specs_.extract(effect.job)) {
      ended_.push_back(
          {std::move(known.mapped()), last_status(effect.job, retired->outcome), tick.now.wall});
    }
  }
  if (!effect.decision) {
    return;
  }
  Announced announced{tick.epoch,
                      tick.number,
                      tick.now.wall,
                      {*effect.decision, announcement_of(effect).value()},
                      spec_of(effect.job)};
  // The journal leaves the job out of a command.
  if (auto* place = std::get_if<Place>(&announced.decision.payload)) {
    place->job = announced.job;
  } else if (auto* migrate = std::get_if<Migrate>(&announced.decision.payload)) {
    migrate->job = placed_as(effect.job, migrate->move->source);
    migrations_.note(*effect.decision, *migrate, tick.now.wall);
  }
  decisions_.push_back(std::move(announced));
}

std::shared_ptr<const JobSpec> Board::spec_of(const JobKey& job) const {
  const auto* spec = lookup(specs_, job);
  return spec != nullptr ? *spec : nullptr;
}

/// A task migrates as it was placed. One that was adopted in this tick is not in the mirror yet.
std::shared_ptr<const JobSpec> Board::placed_as(const JobKey& job, AttemptId source) const {
  if (const JobLedger* ledger = mirror_->find_job(job)) {
    const auto attempt = ledger->attempts().lower_bound(source.at_leg(0));
    if (attempt != ledger->attempts().end()) {
      return lightened(attempt->second.job);
    }
  }
  return spec_of(job);
}

JobStatus Board::last_status(const JobKey& job, JobState outcome) const {
  if (const JobStatus* fresh = lookup(final_statuses_, job)) {
    return *fresh;
  }
  const JobLedger* ledger = mirror_->find_job(job);
  return ledger != nullptr && ledger->status() && ledger->status()->state == outcome
             ? *ledger->status()
             : JobStatus{outcome};
}

}  // namespace weir::view
