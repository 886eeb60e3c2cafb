#include "core/rules/breaches.hpp"

#include <fmt/format.h>
#include <set>
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

/// A camp, on a card or, with no name, on the node.
using Footholds = std::set<std::pair<Camp, std::string>>;

Footholds footholds_of(const Booking& booking, const Policy& policy) {
  Footholds footholds;
  for (const Camp camp : camps_of(policy, *booking.job)) {
    if (!policy.rules[camp.rule].apart_on_cards) {
      footholds.emplace(camp, "");
      continue;
    }
    for (const CardGrant& card : booking.placement.cards) {
      footholds.emplace(camp, card.name);
    }
  }
  return footholds;
}

const HardRule* rule_against_place(const Booking& booking, const NodeSpec& node,
                                   const Policy& policy) {
  const auto found = std::ranges::find_if(policy.rules, [&](const HardRule& rule) {
    const auto permitted = [&](const CardGrant& grant) {
      const auto card = index_of(node.cards, grant.name);
      return !card || rule_admits_card(rule, node.cards[*card].kind, node.cards[*card].model);
    };
    return rule_binds(rule, *booking.job) &&
           !(rule_admits_labels(rule, node.labels) &&
             std::ranges::all_of(booking.placement.cards, permitted));
  });
  return found != policy.rules.end() ? &*found : nullptr;
}

}  // namespace

std::vector<Loss> breaches_on(const ClusterLedger& ledger, const NodeAccount& node,
                              const Policy& policy) {
  std::vector<Loss> losses;
  if (policy.rules.empty()) {
    return losses;
  }
  Footholds taken;
  for (const BookingId id : node.bookings) {
    const Booking& booking = ledger.booking(id);
    if (booking.releasing || booking.in_doubt || booking.job->is_foreign()) {
      continue;
    }
    const Footholds own = footholds_of(booking, policy);
    const auto clash = std::ranges::find_if(
        own, [&](const auto& one) { return taken.contains({one.first.rival(), one.second}); });
    const HardRule* rule = clash != own.end() ? &policy.rules[clash->first.rule]
                                              : rule_against_place(booking, *node.spec, policy);
    if (rule != nullptr) {
      losses.push_back({booking.job->key, booking.attempt, ReleaseCause::forbidden,
                        fmt::format("rule '{}' does not permit its place", rule->name),
                        policy.preemption.grace});
    } else {
      taken.insert(own.begin(), own.end());
    }
  }
  return losses;
}

}  // namespace weir
