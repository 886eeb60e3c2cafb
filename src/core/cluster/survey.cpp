#include "core/cluster/survey.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/cluster/allocator.hpp"

namespace weir {
namespace {

bool ranks_higher(const Survey::Fit& one, const Survey::Fit& other) {
  return std::pair{one.merit.standing, one.score} > std::pair{other.merit.standing, other.score};
}

/// What a node's rows say of these cards and paths.
NodeSeen look_at(const NodeAccount& node, const NodeView& view, std::span<const std::size_t> cards,
                 std::span<const std::size_t> paths, const Freshness& freshness, EngineTime now) {
  NodeSeen seen{node.spec->name, node.spec->cluster, view.state.free, view.state.foreign_cpu,
                view.state.foreign_memory};
  for (const std::size_t card : cards) {
    seen.cards.emplace_back(node.spec->cards[card].name, view.state.cards[card]);
  }
  for (const std::size_t path : paths) {
    for (const std::uint16_t hop : view.profile.paths[path]) {
      const LinkName& name = view.profile.links[hop];
      if (std::ranges::count(seen.links, name, &LinkSeen::name) == 0) {
        seen.links.push_back({name, view.links[hop], freshness.age(key_of(node.id, name), now)});
      }
    }
  }
  return seen;
}

}  // namespace

void Survey::refuse(Refused more) {
  Refused& known = refused[more.miss.obstacle];
  const std::int64_t nodes = known.nodes + more.nodes;
  if (known.nodes == 0 || more.miss.closeness > known.miss.closeness) {
    known = std::move(more);
  }
  known.nodes = nodes;
}

void Survey::merge(Survey other) {
  demand = std::move(other.demand);
  barred += other.barred;
  gang_fitted = std::max(gang_fitted, other.gang_fitted);
  for (auto& [obstacle, more] : other.refused) {
    refuse(std::move(more));
  }
  if (fits.empty() || other.bid > bid) {
    bid = other.bid;
    fits.swap(other.fits);
  }
  std::ranges::move(other.fits, std::back_inserter(fits));
  if (!fits.empty()) {
    std::stable_sort(std::next(fits.begin()), fits.end(), ranks_higher);
  }
}

std::int64_t Survey::nodes() const {
  std::int64_t count = std::ssize(fits) + barred;
  for (const auto& [obstacle, group] : refused) {
    count += group.nodes;
  }
  return count;
}

Survey Allocator::survey(const Demand& demand, const Preference& preference, EngineTime now) {
  const CapacityMatrix::Class cached = matrix_.refresh(demand);
  const Request& request = cached.request;
  const Evaluator& evaluator = matrix_.evaluator();
  Survey survey{.demand = demand};

  const auto visit = [&](Slot slot) {
    const Cell cell = cached.column.at(slot);
    const std::vector<Rating> ratings =
        evaluator.ratings(request, matrix_.coarse_view(slot, request));
    const NodeView view = matrix_.exact_view(slot, request);
    const Evaluation result = evaluator.evaluate(request, view);
    if (const auto* refusal = std::get_if<Refusal>(&result)) {
      const NodeAccount& node = sources_.ledger.node(cell.leader);
      const std::span path{&refusal->path, is_on_path(refusal->obstacle) ? 1U : 0U};
      survey.refuse({cell.nodes, look_at(node, view, {}, path, sources_.freshness, now),
                     describe_refusal({evaluator, request, view, *node.spec}, *refusal)});
      return true;
    }
    const auto& offer = std::get<Offer>(result);
    for (const NodeId id : matrix_.members(slot)) {
      const NodeAccount& node = sources_.ledger.node(id);
      if (const auto standing = preference.standing(demand, node, view.profile, offer)) {
        survey.fits.push_back(
            {look_at(node, view, offer.cards, offer.paths, sources_.freshness, now),
             make_placement(request, view.profile, *node.spec, offer),
             {*standing, offer.utility},
             cell.value,
             ratings});
      } else {
        ++survey.barred;
      }
    }
    return true;
  };
  cached.column.walk_offers(visit);
  for (Slot slot = 0; slot < matrix_.slots(); ++slot) {
    if (const Cell cell = cached.column.at(slot); cell.nodes > 0 && cell.obstacle) {
      visit(slot);
    }
  }
  std::ranges::stable_sort(survey.fits, ranks_higher);
  return survey;
}

}  // namespace weir
