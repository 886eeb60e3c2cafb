#include "core/placement/policy_phrases.hpp"

#include <fmt/format.h>
#include <cmath>

namespace weir {
namespace {

std::string why_not_lent(const LentRoom& lent) {
  switch (lent.state) {
    case LoanState::closed:
      return fmt::format("whose lease '{}' is outside its windows", lent.lease);
    case LoanState::stale:
      return "which lends nothing while its owner's readings are stale or missing";
    case LoanState::strained:
      return "whose owner needs the room";
    default:
      return "which no lease selects";
  }
}

Phrases lease_phrases(const Encounter& encounter, const LentRoom& lent, const Refusal& refusal) {
  const std::string& node = encounter.spec.name;
  if (encounter.request.demand.conditions.role == LeaseRole::excluded) {
    return {"is batch work that cannot be preempted, so it never borrows",
            fmt::format("is {}, in a cluster that takes batch work only under a lease", node)};
  }
  if (refusal.obstacle == Obstacle::outlasts_window) {
    return {"needs a lease that stays open for its `duration`",
            fmt::format("is {}, whose lease '{}' closes at {}", node, lent.lease,
                        to_text(lent.until.value()))};
  }
  if (refusal.obstacle != Obstacle::lease_full) {
    return {"needs room that is lent", fmt::format("is {}, {}", node, why_not_lent(lent))};
  }
  if (refusal.resource.empty()) {
    return {
        fmt::format("needs {} of {} under a lease", to_text(Milli{std::llround(refusal.wanted)}),
                    refusal.cards_wanted > 1 ? fmt::format("each of {} cards", refusal.cards_wanted)
                                             : "one card"),
        fmt::format("is {}, whose owner uses cards that are otherwise free", node)};
  }
  return {fmt::format("needs {} under a lease",
                      amount_with_name(refusal.resource, std::llround(refusal.wanted))),
          fmt::format("is {}, where lease '{}' has {} left", node, lent.lease,
                      amount_text(refusal.resource, std::llround(refusal.offered)))};
}

}  // namespace

Phrases policy_phrases(const Encounter& encounter, const Refusal& refusal) {
  const std::string& node = encounter.spec.name;
  switch (refusal.obstacle) {
    case Obstacle::rule:
      return {fmt::format("is bound by rule '{}'", refusal.resource),
              fmt::format("is {}, which that rule does not permit", node)};
    case Obstacle::apart:
      return {fmt::format("is kept apart from other tenants by rule '{}'", refusal.resource),
              fmt::format("is {}, where one of them is", node)};
    case Obstacle::rented:
      return {"has no `max_wait`, and no `deadline` that is near",
              fmt::format("is {}, which is rented for work that has", node)};
    default:
      return lease_phrases(encounter, encounter.node.state.lent.value(), refusal);
  }
}

}  // namespace weir
