#include "core/cluster/pricing.hpp"

#include <algorithm>

#include "core/packing/fragmentation.hpp"
#include "core/packing/refit.hpp"

namespace weir {
namespace {

// The tasks between two refits: few at first, while each says much.
constexpr std::int64_t usual_period = 100;
constexpr std::int64_t early_divisor = 16;
// A refit makes each class rate anew the groups of like nodes that have room. So it waits for a
// task for each group with a whole card, or for two of any, and costs a task the same in a cluster
// of any size. The first ones come sooner, each after three times the tasks so far.
constexpr std::int64_t groups_per_task = 2;
constexpr std::int64_t early_groups_per_task = 16;

/// The tasks since the last refit: those that it has booked, or its part of those that arrived.
std::int64_t tasks_since(const ClusterLedger& ledger, const Mix& mix, std::int64_t fleet_nodes) {
  const std::int64_t arrived = mix.seen() - ledger.prices()->seen;
  return std::max(arrived * ledger.node_count() / fleet_nodes, ledger.booked_since_prices());
}

bool is_due(ClusterState& state, std::int64_t tasks) {
  const std::int64_t seen = state.ledger().prices()->seen;
  if (tasks < std::min(usual_period, (seen / early_divisor) + 1)) {
    return false;
  }
  const auto groups = static_cast<std::int64_t>(state.matrix().groups());
  const auto roomy = static_cast<std::int64_t>(state.matrix().groups_with_whole_cards());
  return tasks >= std::clamp(3 * seen, groups / early_groups_per_task,
                             std::max(groups / groups_per_task, roomy));
}

/// Rare refits make up for it by more rounds.
int rounds_after(std::int64_t tasks) {
  constexpr std::int64_t usual = 3;
  return static_cast<int>(std::clamp(usual * tasks / usual_period, usual, 4 * usual));
}

}  // namespace

std::optional<Effect> reprice_if_due(ClusterState& state, const Mix& mix,
                                     std::int64_t fleet_nodes) {
  const std::string& policy = state.context.policy->placement.policy;
  const PriceList& last = *state.ledger().prices();
  const std::int64_t tasks = tasks_since(state.ledger(), mix, fleet_nodes);
  if ((policy != "packing" && policy != "fgd") ||
      (last.policy == policy && !is_due(state, tasks))) {
    return std::nullopt;
  }
  PriceList list = policy == "fgd" ? typical_shapes(mix)
                                   : refit(last, mix, state.matrix().rooms(), rounds_after(tasks));
  list.seen = mix.seen();
  list.policy = policy;
  list.turnover = state.ledger().turnover();
  Effect effect{{}, state.name, Repriced{std::make_shared<const PriceList>(std::move(list))}};
  state.apply(effect);
  return effect;
}

}  // namespace weir
