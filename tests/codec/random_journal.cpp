// The random values that only the journal holds: policies, effects and entries.
#include <algorithm>

#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "tests/codec/random_model.hpp"

namespace weir {

Policy RandomModel::policy() {
  Policy policy{{duration(), fraction(), duration(), duration(), duration(), fraction(), fraction(),
                 fraction(), flag(), duration(), fraction()},
                {name(), duration(), duration(), duration(), duration(), amount(), amount(),
                 duration(), amount(), name(), duration()},
                {flag(),
                 duration(),
                 duration(),
                 duration(),
                 duration(),
                 fraction(),
                 {amount()},
                 amount(),
                 amount(),
                 amount(),
                 amount()}};
  for (auto left = up_to(3); left > 0; --left) {
    policy.service_classes.push_back(
        {name(), maybe(duration()), maybe(fraction()), small() - 500, fraction()});
    policy.pools.push_back(pool());
  }
  policy.reconciliation = {duration(), duration(), duration(), fraction(), amount()};
  policy.preemption = {flag(), duration(), duration(), duration(), name()};
  return policy;
}

std::vector<Change> RandomModel::one_of_each_change() {
  const Move move{id(),       attempt(),      placement(),   placement(),
                  {amount()}, attempt().task, attempt().task};
  return {
      NodeSet{node()},
      NodeRemoved{name()},
      LinkSet{link()},
      LinkRemoved{name()},
      HealthSet{name_or_none(), any_to(Part::card), name_or_none(), flag()},
      SamplesObserved{},
      JobSet{admitted_job()},
      Placed{attempt(), placement(), engine(), name(), nullptr, peers(), flag()},
      Confirmed{attempt()},
      Extended{attempt(), engine()},
      Withdrawn{attempt(), name(), any_to(last_release_cause), name(), engine(), duration()},
      Freed{attempt()},
      BackedOff{small(), engine(), name(), "not UTF-8: \xff"},
      Requeued{small() / 500},
      TasksEnded{maybe(small() / 500), name_or_none()},
      JobClosed{any_to(JobState::dropped)},
      StatusSet{status()},
      JobRetired{any_to(JobState::dropped)},
      RunsForgotten{amount()},
      Pinged{name_or_none()},
      Migrated{std::make_shared<const Move>(move), any_to(Step::abort), engine(), engine(),
               name_or_none()},
      Stuck{attempt(), name_or_none()},
      MarkedBursty{attempt(), {amount()}},
      CordonSet{name(), name_or_none(), flag()},
      MigrationPaused{flag()},
      MigratableSet{attempt(), flag()},
      LivenessSet{name(), any_to(Liveness::returning), name()},
      HoldSet{flag(), name()},
      StrayReleased{attempt(), name(), name()},
      RoomHeld{hold()},
      TaskFailed{small(), small()},
      HomeSet{small(), name_or_none()},
      UpgradeSet{{any_to(UpgradePhase::stopped), flag(), {0, small()}, small(), name_or_none()}},
      ParentSucceeded{key()},
      PoolsNoticed{any_to(last_notice_kind), name(), name()},
      Repriced{std::make_shared<const PriceList>(PriceList{
          {{{any_to(CardKind::npu), {small()}, {{amount()}, {amount()}, {amount()}}, {name()}},
            small() / 7.0,
            small() / -3.0}},
          {{amount()}, {amount()}, {amount()}},
          amount(),
          name(),
          small() / 9.0})},
      LoanSet{name(), maybe(loan()), name_or_none()},
      Throttled{attempt(), name(), small(), name()},
      TariffSet{name(), tariff(), wall()},
      LoadSeen{key(), fraction(), wall()},
      NodeRequested{rental(), node_template(), key(), name()},
      RentalSet{rental(), name_or_none()},
      OverflowShort{name(), name_or_none()}};
}

JournalEntry RandomModel::entry() {
  JournalEntry entry{
      .tick = {bits_(), bits_(), {wall(), engine(), engine()}, maybe(with_lending(policy()))},
      .engine_version = name(),
      .base = up_to(1'000'000),
      .shard = name(),
      .lead_in = flag()};
  entry.tick.after_snapshot = up_to(1) == 1;
  for (auto left = up_to(6); left > 0; --left) {
    entry.tick.events.push_back(event());
    entry.tick.events.back().scope = name_or_none();
    entry.positions.push_back({name(), small(), amount()});
  }
  for (const Change& change : one_of_each_change()) {
    entry.effects.push_back({flag() ? key() : JobKey{}, name_or_none(), change, maybe(id())});
  }
  return entry;
}

}  // namespace weir
