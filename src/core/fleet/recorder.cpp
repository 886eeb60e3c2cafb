#include "core/fleet/recorder.hpp"

#include <algorithm>
#include <utility>

#include "core/model/overloaded.hpp"

namespace weir {
namespace {

NoticeKind notice_of(Liveness liveness) {
  switch (liveness) {
    case Liveness::suspect:
      return NoticeKind::node_suspect;
    case Liveness::lost:
      return NoticeKind::node_lost;
    case Liveness::returning:
      return NoticeKind::node_returning;
    case Liveness::alive:
      break;
  }
  return NoticeKind::node_back;
}

}  // namespace

void Recorder::open(std::uint64_t tick, EngineTime now) {
  tick_ = tick;
  now_ = now;
}

void Recorder::record(Effect effect, Author author) {
  publish(effect);
  apply(effect, author);
  outcome_.effects.push_back(std::move(effect));
}

void Recorder::restore(Effect effect) {
  if (auto* placed = std::get_if<Placed>(&effect.change)) {
    placed->job = ledger_.job(ledger_.id_of(effect.job));
  }
  apply(effect, Author::fleet);
}

/// The projection of effects onto decisions.
void Recorder::publish(Effect& effect) {
  const auto send = [&](auto payload, std::optional<DecisionId> repeated = std::nullopt) {
    effect.decision = repeated ? *repeated : DecisionId{tick_, outcome_.next_index++};
    outcome_.decisions.push_back({*effect.decision, std::move(payload)});
  };
  std::visit(
      Overloaded{
          [&](const Placed& placed) {
            send(Place{placed.job, placed.attempt, effect.cluster, placed.placement,
                       placed.message});
          },
          [&](const Withdrawn& withdrawn) {
            send(Release{effect.job, withdrawn.attempt, withdrawn.node, withdrawn.cause,
                         withdrawn.message},
                 ledger_.id_of(Command{ledger_.id_of(effect.job), withdrawn.attempt, true}));
          },
          [&](Migrated& migrated) {
            if (migrated.step == Step::precopy) {
              Move named = *migrated.move;
              named.id = {tick_, outcome_.next_index};
              migrated.move = std::make_shared<const Move>(std::move(named));
            }
            send(Migrate{migrated.job, migrated.move, migrated.step, effect.cluster,
                         migrated.message},
                 ledger_.id_of(Command{ledger_.id_of(effect.job),
                                       migrated.move->leg_for(migrated.step), false,
                                       migrated.step}));
          },
          [&](const StrayReleased& stray) {
            send(
                Release{effect.job, stray.attempt, stray.node, ReleaseCause::stray, stray.message});
          },
          [&](const LivenessSet& set) {
            send(Notice{notice_of(set.liveness), set.node, set.message});
          },
          [&](const HoldSet& set) {
            send(Notice{
                set.holding ? NoticeKind::holding : NoticeKind::hold_ended, {}, set.message});
          },
          [&](const StatusSet& set) { send(Status{effect.job, set.status}); },
          [&](const Pinged& pinged) { send(Pong{pinged.text}); },
          [](const auto&) {},
      },
      effect.change);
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
  ledger_.apply(effect, now_);
  watch_.apply(effect);
  if (!forwarded) {
    forward_to_job();
  }
  if (author != Author::cluster && !effect.cluster.empty()) {
    mail_.clusters[effect.cluster].effects.push_back(effect);
  }
}

Outcome Recorder::close() {
  std::ranges::sort(outcome_.refused, {}, &RefusedEvent::index);
  return std::exchange(outcome_, {});
}

}  // namespace weir
