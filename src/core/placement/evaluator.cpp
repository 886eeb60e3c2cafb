#include "core/placement/evaluator.hpp"
#include "core/placement/objective_scores.hpp"
#include "core/placement/policy_filters.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace weir {
namespace {

using Verdict = Filter::Verdict;

void keep_first(Verdict& first, const Verdict& other) {
  if (other && (!first || other->obstacle < first->obstacle)) {
    first = other;
  }
}

double rate_path(const Plugins& plugins, const PathCondition& path) {
  double rating = 0;
  for (const auto& score : plugins.scores) {
    rating += score->rate_path(path);
  }
  return rating;
}

struct PathChoice {
  Verdict refusal;
  std::optional<std::size_t> path;  // None where the task needs none.
  double rating = 0;

  [[nodiscard]] bool better_than(const PathChoice& other) const {
    if (refusal && other.refusal) {
      return refusal->nearer_than(*other.refusal);
    }
    return !refusal && (other.refusal || rating > other.rating);
  }
};

using Passed = absl::InlinedVector<RatedCard, 8>;
using Refusals = absl::InlinedVector<Refusal, 8>;

/// Why fewer than `ask.count` cards passed: what stopped the nearest card that was still needed.
Refusal shortfall(const CardAsk& ask, std::size_t passed, Refusals& refused) {
  const auto passing = [&](Obstacle obstacle) {
    return passed + static_cast<std::size_t>(std::ranges::count_if(
                        refused, [&](const Refusal& card) { return card.obstacle > obstacle; }));
  };
  const std::size_t suitable = passing(Obstacle::model);
  Refusal refusal;
  if (suitable == 0) {
    refusal.obstacle = refused.empty() ? Obstacle::no_cards : Obstacle::model;
  } else if (suitable < ask.count) {
    refusal = {.obstacle = Obstacle::few_cards, .cards_passed = suitable};
  } else {
    auto* const needed = refused.begin() + (ask.count - passed - 1);
    std::partial_sort(
        refused.begin(), needed + 1, refused.end(), [](const Refusal& one, const Refusal& other) {
          return one.nearer_than(other) || (!other.nearer_than(one) && one.path < other.path);
        });
    refusal = *needed;
    refusal.cards_passed = passing(refusal.obstacle);
  }
  refusal.kind = ask.kind;
  refusal.cards_wanted = ask.count;
  return refusal;
}

/// The cards that give no NUMA node count as one more.
using Numa = std::optional<std::int32_t>;

/// One evaluation of one node, or of its cards on one NUMA node.
class Pass {
 public:
  Pass(const Evaluator& evaluator, const Request& request, const NodeView& node,
       const Numa* numa = nullptr)
      : evaluator_(evaluator),
        plugins_(evaluator.plugins()),
        request_(request),
        node_(node),
        numa_(numa) {}

  Evaluation run() {
    Verdict first;
    for (const auto& filter : plugins_.filters) {
      keep_first(first, filter->check_node(request_, node_));
    }
    if (first && first->obstacle < Obstacle::no_cards) {
      return *first;
    }
    for (const CardAsk& ask : request_.asks) {
      keep_first(first, choose_cards(ask));
    }
    if (request_.asks.empty() && request_.demand.uses_channel()) {
      const PathChoice route = best_route(false);
      keep_first(first, route.refusal);
      take_path(route.path, route.rating);
    }
    if (first) {
      return *first;
    }
    for (const auto& score : plugins_.scores) {
      offer_.utility += score->rate_node(request_, node_);
    }
    offer_.utility += worst_path_.value_or(0);
    return std::move(offer_);
  }

 private:
  /// Without `refused`, it skips the cards that plainly lack the share.
  Passed filter_cards(const CardAsk& ask, Refusals* refused) {
    Passed passed;
    Verdict of_card;
    for (std::size_t index = 0; index < node_.profile.cards.size(); ++index) {
      const CardView card{node_.profile.cards[index], node_.state.cards[index], &node_.state};
      if ((refused == nullptr && card.row.free_share < ask.share) ||
          card.profile.kind != ask.kind || (numa_ != nullptr && card.profile.numa != *numa_)) {
        continue;
      }
      const PathChoice& path = path_of(card);
      if (!card.profile.like_last || card.row != node_.state.cards[index - 1]) {
        of_card.reset();
        for (const auto& filter : plugins_.filters) {
          keep_first(of_card, filter->check_card(request_, ask, card));
        }
      }
      if (!of_card && !path.refusal) {
        passed.push_back({.card = index, .path = path.path, .path_rating = path.rating});
      } else if (refused != nullptr) {
        Verdict first = path.refusal;
        keep_first(first, of_card);
        refused->push_back(*first);
      }
    }
    return passed;
  }

  Verdict choose_cards(const CardAsk& ask) {
    Passed passed = filter_cards(ask, nullptr);
    if (passed.size() < ask.count) {
      Refusals refused;
      filter_cards(ask, &refused);
      return shortfall(ask, passed.size(), refused);
    }

    for (const auto& score : plugins_.scores) {
      score->rate_cards(request_, node_, ask, passed);
    }
    auto* const end = passed.begin() + ask.count;
    std::ranges::partial_sort(passed, end, {}, [](const RatedCard& candidate) {
      return std::pair{-(candidate.rating + candidate.path_rating), candidate.card};
    });
    std::ranges::sort(passed.begin(), end, {}, &RatedCard::card);
    for (const RatedCard& chosen : std::span{passed.begin(), end}) {
      offer_.cards.push_back(chosen.card);
      offer_.utility += chosen.rating / static_cast<double>(ask.count);
      take_path(chosen.path, chosen.path_rating);
    }
    return std::nullopt;
  }

  /// A card without a path goes by the node's best route, unless the task's NIC carries it.
  const PathChoice& path_of(const CardView& card) {
    static const PathChoice unneeded;
    const bool by_nic = card.profile.kind != CardKind::nic && request_.demand.resources.queues > 0;
    if (!request_.demand.uses_channel() || (!card.profile.path && by_nic)) {
      return unneeded;
    }
    // Neighbouring cards mostly have the same path.
    const std::pair question{card.profile.path, card.row.occupied};
    if (question != last_question_) {
      last_question_ = question;
      last_answer_ = card.profile.path ? judge_path(*card.profile.path, card.row.occupied)
                                       : best_route(card.row.occupied);
    }
    return last_answer_;
  }

  /// Whether the route is that of NICs, all of which are on other NUMA nodes.
  [[nodiscard]] bool leaves_numa(std::size_t route) const {
    if (numa_ == nullptr || request_.asks.empty()) {
      return false;
    }
    bool by_nic = false;
    for (const CardProfile& card : node_.profile.cards) {
      if (card.kind == CardKind::nic && card.path == route) {
        if (card.numa == *numa_) {
          return false;
        }
        by_nic = true;
      }
    }
    return by_nic;
  }

  [[nodiscard]] PathChoice best_route(bool card_shared) const {
    std::optional<PathChoice> best;
    for (const std::size_t route : node_.profile.routes) {
      if (leaves_numa(route)) {
        continue;
      }
      const PathChoice choice = judge_path(route, card_shared);
      if (!best || choice.better_than(*best)) {
        best = choice;
      }
    }
    if (!best && request_.demand.resources.bandwidth) {
      return {.refusal = Refusal{Obstacle::no_link}};
    }
    return best.value_or(PathChoice{});
  }

  [[nodiscard]] PathChoice judge_path(std::size_t path, bool card_shared) const {
    const PathCondition condition = evaluator_.assess(request_, node_, path);
    PathChoice choice{.path = path};
    for (const auto& filter : plugins_.filters) {
      keep_first(choice.refusal, filter->check_path(request_, condition, card_shared));
    }
    if (choice.refusal) {
      choice.refusal->path = path;
      return choice;
    }
    choice.rating = rate_path(plugins_, condition);
    return choice;
  }

  void take_path(std::optional<std::size_t> path, double rating) {
    if (path && std::ranges::find(offer_.paths, *path) == offer_.paths.end()) {
      offer_.paths.push_back(*path);
      worst_path_ = std::min(rating, worst_path_.value_or(rating));
    }
  }

  const Evaluator& evaluator_;
  const Plugins& plugins_;
  const Request& request_;
  const NodeView& node_;
  const Numa* numa_;
  Offer offer_;
  std::optional<double> worst_path_;
  std::optional<std::pair<std::optional<std::size_t>, bool>> last_question_;
  PathChoice last_answer_;
};

/// For a node that could take the task if its cards might be anywhere.
Evaluation on_one_numa_node(const Evaluator& evaluator, const Request& request,
                            const NodeView& node) {
  std::set<Numa> numa_nodes;
  for (const CardProfile& card : node.profile.cards) {
    numa_nodes.insert(card.numa);
  }
  std::optional<Offer> best;
  Obstacle obstacle = Obstacle::small_numa;
  for (const Numa& numa : numa_nodes) {
    Evaluation result = Pass(evaluator, request, node, &numa).run();
    if (auto* offer = std::get_if<Offer>(&result)) {
      if (!best || offer->utility > best->utility) {
        best = std::move(*offer);
      }
    } else if (std::get<Refusal>(result).obstacle > Obstacle::small_link) {
      obstacle = Obstacle::numa;
    }
  }
  return best ? Evaluation{*std::move(best)} : Refusal{obstacle};
}

}  // namespace

Evaluator::Evaluator(const Policy& policy, const std::shared_ptr<const PriceList>& prices,
                     const Rates& rates)
    : Evaluator({make_filters(policy), make_scores(policy.placement.policy, prices),
                 policy.placement.policy == "fgd"},
                policy.channel.overhead) {
  add_policy_filters(policy, plugins_.filters);
  add_objective_scores(policy, rates, plugins_.scores);
}

Evaluator::Evaluator(Plugins plugins, double overhead)
    : plugins_(std::move(plugins)), overhead_(overhead) {}

Evaluation Evaluator::evaluate(const Request& request, const NodeView& node) const {
  Evaluation result = Pass(*this, request, node).run();
  if (request.demand.same_numa && !request.asks.empty() && std::holds_alternative<Offer>(result)) {
    return on_one_numa_node(*this, request, node);
  }
  return result;
}

std::vector<Rating> Evaluator::ratings(const Request& request, const NodeView& node) const {
  const Evaluation result = evaluate(request, node);
  const auto* offer = std::get_if<Offer>(&result);
  if (offer == nullptr) {
    return {};
  }
  const auto* const worst_path = std::ranges::min_element(offer->paths, {}, [&](std::size_t path) {
    return rate_path(plugins_, assess(request, node, path));
  });
  std::vector<Rating> ratings;
  for (const auto& score : plugins_.scores) {
    double value = score->rate_node(request, node);
    const auto* card = offer->cards.begin();
    for (const CardAsk& ask : request.asks) {
      for (std::size_t taken = 0; taken < ask.count; ++taken, ++card) {
        RatedCard rated{*card};
        score->rate_cards(request, node, ask, {&rated, 1});
        value += rated.rating / static_cast<double>(ask.count);
      }
    }
    if (worst_path != offer->paths.end()) {
      value += score->rate_path(assess(request, node, *worst_path));
    }
    ratings.push_back({score->name(), value});
  }
  return ratings;
}

PathCondition Evaluator::assess(const Request& request, const NodeView& node,
                                std::size_t path) const {
  const Demand& demand = request.demand;
  const Hops& hops = node.profile.paths[path];
  PathCondition condition =
      assess_path(node.links, hops, {demand.headroom(), demand.max_delay}, overhead_);
  if (demand.max_delay || demand.max_loss ||
      std::ranges::none_of(request.asks, [](const CardAsk& ask) { return ask.share.count > 0; })) {
    return condition;
  }
  for (const std::uint16_t hop : hops) {
    if (const LinkState& link = node.links[hop]; hop < node.state.own_links.size() && link.rate) {
      const double full = std::min(
          1.0,
          overhead_ + ((link.booked + link.spare + demand.headroom()).real() / link.rate.real()));
      condition.harmless_pressure += full * full;
    }
  }
  return condition;
}

}  // namespace weir
