#include "core/fleet/recorder.hpp"

#include <algorithm>
#include <utility>

#include "core/fleet/tidings.hpp"
#include "core/model/projection.hpp"
#include "core/packing/shape.hpp"

namespace weir {

void Recorder::open(std::uint64_t tick, EngineTime now) {
  tick_ = tick;
  now_ = now;
}

void Recorder::record(Effect effect, Author author) {
  publish(effect);
  apply(effect, author);
  spread_tidings(ledger_, effect, mail_.jobs);
  outcome_.effects.push_back(std::move(effect));
}

void Recorder::restore(Effect effect) {
  if (auto* placed = std::get_if<Placed>(&effect.change)) {
    placed->job = ledger_.job(ledger_.id_of(effect.job));
  } else if (auto* held = std::get_if<RoomHeld>(&effect.change);
             held != nullptr && !held->hold.places.empty()) {
    held->job = ledger_.job(ledger_.id_of(effect.job));
  }
  apply(effect, Author::fleet);
}

/// A command that is sent again keeps its id.
void Recorder::publish(Effect& effect) {
  if (const auto* placed = std::get_if<Placed>(&effect.change);
      placed != nullptr && placed->job->adopt) {
    return;  // It runs already.
  }
  std::optional<DecisionId> repeated;
  if (const auto* withdrawn = std::get_if<Withdrawn>(&effect.change)) {
    repeated = ledger_.id_of(Command{ledger_.id_of(effect.job), withdrawn->attempt, true});
  } else if (auto* migrated = std::get_if<Migrated>(&effect.change)) {
    if (migrated->step == Step::precopy) {
      Move named = *migrated->move;
      named.id = {tick_, outcome_.next_index};
      migrated->move = std::make_shared<const Move>(std::move(named));
    }
    repeated = ledger_.id_of(Command{
        ledger_.id_of(effect.job), migrated->move->leg_for(migrated->step), false, migrated->step});
  }
  if (auto payload = announcement_of(effect)) {
    effect.decision = repeated ? *repeated : DecisionId{tick_, outcome_.next_index++};
    outcome_.decisions.push_back({*effect.decision, std::move(*payload)});
  }
}

void Recorder::apply(const Effect& effect, Author author) {
  const auto forward_to_job = [&] {
    const JobId* job = author == Author::job ? nullptr : ledger_.find_job(effect.job);
    if (job != nullptr) {
      mail_.jobs[*job].inputs.emplace_back(effect);
    }
    return job != nullptr;
  };
  // A job has no id before the effect that admits it, nor after the one that retires it.
  const bool forwarded = forward_to_job();
  if (const auto* set = std::get_if<JobSet>(&effect.change)) {
    count_arrivals(*set->job);
  }
  ledger_.apply(effect, now_);
  watch_.apply(effect);
  if (!forwarded) {
    forward_to_job();
  }
  if (author != Author::cluster && !effect.cluster.empty()) {
    mail_.clusters[effect.cluster].effects.push_back(effect);
  }
}

/// Of an update, only the tasks that it adds are new, unless it changes what they take.
void Recorder::count_arrivals(const JobSpec& job) {
  const JobId* known = ledger_.find_job(job.key);
  const JobSpec* before = known != nullptr ? ledger_.job(*known).get() : nullptr;
  const std::int64_t tasks =
      job.tasks - (before != nullptr && before->demand == job.demand ? before->tasks : 0);
  if (tasks > 0 && job.kind != JobKind::daemon && !job.is_foreign()) {
    mix_->add(shape_of(job.demand), tasks, ledger_.node_count());
  }
}

Outcome Recorder::close() {
  std::ranges::sort(outcome_.refused, {}, &RefusedEvent::index);
  return std::exchange(outcome_, {});
}

}  // namespace weir
