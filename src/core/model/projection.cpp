#include "core/model/projection.hpp"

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

std::optional<decltype(Decision::payload)> announcement_of(const Effect& effect) {
  using Result = std::optional<decltype(Decision::payload)>;
  return std::visit(
      Overloaded{
          [&](const Placed& placed) -> Result {
            return Place{placed.job,       placed.attempt, effect.cluster,
                         placed.placement, placed.message, placed.peers};
          },
          [&](const Withdrawn& withdrawn) -> Result {
            return Release{effect.job,      withdrawn.attempt, withdrawn.node,
                           withdrawn.cause, withdrawn.message, withdrawn.grace};
          },
          [&](const Migrated& migrated) -> Result {
            return Migrate{migrated.job, migrated.move, migrated.step, effect.cluster,
                           migrated.message};
          },
          [&](const StrayReleased& stray) -> Result {
            return Release{effect.job, stray.attempt, stray.node, ReleaseCause::stray,
                           stray.message};
          },
          [](const LivenessSet& set) -> Result {
            return Notice{notice_of(set.liveness), set.node, set.message};
          },
          [](const HoldSet& set) -> Result {
            return Notice{
                set.holding ? NoticeKind::holding : NoticeKind::hold_ended, {}, set.message};
          },
          [](const PoolsNoticed& noticed) -> Result {
            return Notice{noticed.kind, {}, noticed.message};
          },
          [&](const StatusSet& set) -> Result { return Status{effect.job, set.status}; },
          [](const LoanSet& set) -> Result {
            return set.message.empty() ? Result{}
                                       : Notice{NoticeKind::reclaiming, set.node, set.message};
          },
          [](const OverflowShort& set) -> Result {
            return set.message.empty() ? Result{}
                                       : Notice{NoticeKind::overflow_short, {}, set.message};
          },
          [&](const Throttled& set) -> Result {
            return Throttle{effect.job, set.attempt, set.node, set.percent, set.message};
          },
          [](const NodeRequested& set) -> Result {
            return Provision{set.rental.request, set.rental.group, set.wanted, {}, set.job,
                             set.message};
          },
          [](const RentalSet& set) -> Result {
            const Rental& rental = set.rental;
            return set.message.empty()
                       ? Result{}
                       : Provision{rental.request, rental.group, {}, rental.node, {}, set.message};
          },
          [](const Pinged& pinged) -> Result { return Pong{pinged.text}; },
          [](const auto&) -> Result { return std::nullopt; },
      },
      effect.change);
}

}  // namespace weir
