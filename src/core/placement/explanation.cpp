#include "core/placement/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/model/lookup.hpp"
#include "core/placement/matching.hpp"
#include "core/placement/policy_phrases.hpp"

namespace weir {
namespace {

template <typename Quantity>
std::string amount(double count) {
  return to_text(Quantity{std::llround(count)});
}

/// A status goes to every job of a class, so a long list is cut short.
std::string listed(std::vector<std::string> items, std::string_view separator) {
  constexpr std::size_t most = 8;
  if (items.size() > most) {
    items[most] = fmt::format("{} more", items.size() - most);
    items.resize(most + 1);
  }
  return fmt::format("{}", fmt::join(items, separator));
}

Phrases match_phrases(const Demand& demand, const Refusal& refusal) {
  switch (refusal.obstacle) {
    case Obstacle::labels: {
      std::vector<std::string> labels;
      for (const auto& [key, value] : demand.selector) {
        labels.push_back(fmt::format("{}={}", key, value));
      }
      for (const LabelExpression& expression : demand.match) {
        labels.push_back(to_text(expression));
      }
      std::vector<std::string> terms;
      for (const auto& tests : demand.any_of) {
        std::vector<std::string> parts;
        std::ranges::transform(tests, std::back_inserter(parts),
                               [](const LabelExpression& test) { return to_text(test); });
        terms.push_back(listed(std::move(parts), " and "));
      }
      if (!terms.empty()) {
        labels.push_back("either " + listed(std::move(terms), ", or "));
      }
      return {(demand.match.empty() && demand.any_of.empty() ? "needs a node labelled "
                                                             : "needs a node whose labels match ") +
              listed(std::move(labels), " and ")};
    }
    case Obstacle::no_resource:
      return {fmt::format("needs the resource '{}'", refusal.resource)};
    case Obstacle::no_cards:
      return {fmt::format("needs a card of kind {}", to_text(refusal.kind))};
    case Obstacle::model: {
      const std::string* tag = lookup(demand.card_tags, refusal.kind);
      return {
          fmt::format("needs a card of kind {}{}{}", to_text(refusal.kind),
                      demand.models.empty() ? "" : " and model " + listed(demand.models, " or "),
                      tag != nullptr ? fmt::format(", tagged '{}'", *tag) : "")};
    }
    default:
      return {fmt::format("needs a link for {} of bandwidth", to_text(demand.resources.bandwidth))};
  }
}

Phrases host_phrases(const NodeState& node, const Refusal& refusal) {
  const bool lasting = refusal.obstacle <= Obstacle::small_link;
  const auto phrases = [&](auto foreign, std::string_view name) {
    using Quantity = decltype(foreign);
    Phrases text{
        fmt::format("needs {} {}", amount<Quantity>(refusal.wanted), name),
        fmt::format("has {} {}", amount<Quantity>(refusal.offered), lasting ? "in all" : "free")};
    if (foreign && !lasting) {
      text.nearest += fmt::format(", with {} in use outside Weir", to_text(foreign));
    }
    return text;
  };
  switch (refusal.obstacle) {
    case Obstacle::small_cpu:
    case Obstacle::cpu:
      return phrases(node.foreign_cpu, "cpu");
    case Obstacle::small_memory:
    case Obstacle::memory:
      return phrases(node.foreign_memory, "of memory");
    default:
      return phrases(Milli{}, refusal.resource);
  }
}

Phrases card_phrases(const Demand& demand, const Refusal& refusal) {
  const std::string_view kind = to_text(refusal.kind);
  const std::string cards = fmt::format("needs {} {} on one node", refusal.cards_wanted, kind);
  const std::string_view state = refusal.obstacle <= Obstacle::small_link ? "in all" : "free";
  switch (refusal.obstacle) {
    case Obstacle::few_cards:
      return {cards, fmt::format("has {} in all", refusal.cards_passed)};
    case Obstacle::card_unhealthy:
      return {cards, fmt::format("has {} healthy", refusal.cards_passed)};
    case Obstacle::small_queues:
    case Obstacle::queues:
      return {fmt::format("needs {} on one nic", count_of(demand.resources.queues, "queue")),
              fmt::format("has {} {}", std::llround(refusal.offered), state)};
    case Obstacle::card_share:
      if (refusal.wanted == whole_card.real()) {
        return {cards, fmt::format("has {} free", refusal.cards_passed)};
      }
      if (refusal.wanted > 0) {
        return {fmt::format("needs {} of one {}", amount<Milli>(refusal.wanted), kind),
                fmt::format("has {} free", amount<Milli>(refusal.offered))};
      }
      break;
    default:
      break;
  }
  const std::string memory = to_text(demand.resources.gpu_memory);
  if (refusal.cards_wanted > 1) {
    return {fmt::format("{}, each with {} of memory", cards, memory),
            fmt::format("has {} such", refusal.cards_passed)};
  }
  return {fmt::format("needs {} of memory on one gpu", memory),
          fmt::format("has {} {}", amount<Bytes>(refusal.offered), state)};
}

Phrases numa_phrases(const Encounter& encounter, const Refusal& refusal) {
  std::vector<std::string> cards;
  for (const CardAsk& ask : encounter.request.asks) {
    cards.push_back(fmt::format("{} {}", ask.count, to_text(ask.kind)));
  }
  return {fmt::format("needs {} on one NUMA node", listed(std::move(cards), " and ")),
          fmt::format("is {}, which has that {}only across several", encounter.spec.name,
                      refusal.obstacle == Obstacle::numa ? "free " : "")};
}

std::string link_name(const Encounter& encounter, std::size_t link) {
  const LinkName& name = encounter.node.profile.links[link];
  return name.shared ? fmt::format("link {} to {}", name.name, encounter.spec.name)
                     : fmt::format("link {} of {}", name.name, encounter.spec.name);
}

std::string headroom_text(const Encounter& encounter, const PathCondition& path, double headroom) {
  const LinkState& link = encounter.node.links[path.tightest_link];
  std::string capacity = to_text(link.rate);
  if (to_text(path.capacity) != capacity) {
    capacity = fmt::format("{} usable of {}", to_text(path.capacity), capacity);
  }
  std::string more;
  if (link.reading.rise) {
    more += fmt::format(", which is forecast to grow by {}", to_text(link.reading.rise));
  }
  if (link.held) {
    more += fmt::format(", less {} held for waiting jobs", to_text(link.held));
  }
  if (link.spare > link.held) {
    more +=
        fmt::format(", less {} kept for bursts and migrations", to_text(link.spare - link.held));
  }
  if (headroom < path.headroom.real()) {
    more += ", less the isolation loss";
  }
  return fmt::format("{} of headroom on {} ({}, less {} booked and {} of other traffic{})",
                     amount<BitsPerSecond>(std::max(headroom, 0.0)),
                     link_name(encounter, path.tightest_link), capacity, to_text(link.booked),
                     to_text(link.reading.foreign), more);
}

Phrases path_phrases(const Encounter& encounter, const Refusal& refusal) {
  const PathCondition path =
      encounter.evaluator.assess(encounter.request, encounter.node, refusal.path);
  const Demand& demand = encounter.request.demand;
  std::string need = demand.resources.bandwidth
                         ? fmt::format("needs {} of bandwidth", to_text(demand.resources.bandwidth))
                         : "needs a path within its limits";
  if (demand.burst_room) {
    need += fmt::format(" and {} to spare", to_text(demand.burst_room));
  }
  const std::string_view foreseen = path.foreseen ? " by its forecast" : "";
  const std::string faulty = link_name(encounter, path.status_link);
  switch (refusal.obstacle) {
    case Obstacle::small_link:
      return {need, fmt::format("can carry {} in all, on {}", to_text(path.ceiling),
                                link_name(encounter, path.narrowest_link))};
    case Obstacle::link_unregistered:
      return {need, fmt::format("depends on {}, which is not registered in cluster {}", faulty,
                                encounter.spec.cluster)};
    case Obstacle::link_down:
      return {need, fmt::format("depends on {}, which is reported unhealthy", faulty)};
    case Obstacle::stale:
      return {need, fmt::format("depends on {}, whose readings are stale", faulty)};
    case Obstacle::delay:
      return {fmt::format("tolerates a delay of {}", amount<Duration>(refusal.wanted)),
              fmt::format("has a delay of {}{}, the largest part on {}", to_text(path.delay),
                          foreseen, link_name(encounter, path.slowest_link))};
    case Obstacle::loss:
      return {fmt::format("tolerates a loss of {}", percent_text(refusal.wanted)),
              fmt::format("loses {}{}, the largest part on {}", percent_text(path.loss), foreseen,
                          link_name(encounter, path.lossiest_link))};
    default:
      return {need, "has " + headroom_text(encounter, path, refusal.offered)};
  }
}

Phrases phrases_of(const Encounter& encounter, const Refusal& refusal) {
  switch (refusal.obstacle) {
    case Obstacle::labels:
    case Obstacle::no_resource:
    case Obstacle::no_cards:
    case Obstacle::model:
    case Obstacle::no_link:
      return match_phrases(encounter.request.demand, refusal);
    case Obstacle::rule:
    case Obstacle::rented:
    case Obstacle::not_lent:
    case Obstacle::outlasts_window:
    case Obstacle::owner_stale:
    case Obstacle::lease_full:
    case Obstacle::apart:
      return policy_phrases(encounter, refusal);
    case Obstacle::taint:
      return {
          "needs a node whose taints it tolerates",
          fmt::format("is {}, with the taint {}", encounter.spec.name,
                      to_text(*barring_taint(encounter.request.demand, encounter.spec.taints)))};
    case Obstacle::small_numa:
    case Obstacle::numa:
      return numa_phrases(encounter, refusal);
    case Obstacle::node_unhealthy:
      return {"needs a healthy node",
              fmt::format("is {}, reported unhealthy", encounter.spec.name)};
    case Obstacle::cordoned:
      return {"needs a place that is not being drained",
              fmt::format("is {}, where {} being drained", encounter.spec.name,
                          encounter.node.state.cordoned ? "everything is" : "a card is")};
    case Obstacle::silent:
      return {"needs a node that is known to be alive",
              fmt::format("is {}, which is {}", encounter.spec.name,
                          to_text(encounter.node.state.liveness))};
    case Obstacle::small_cpu:
    case Obstacle::small_memory:
    case Obstacle::small_named:
    case Obstacle::cpu:
    case Obstacle::memory:
    case Obstacle::named:
      return host_phrases(encounter.node.state, refusal);
    case Obstacle::few_cards:
    case Obstacle::small_card_memory:
    case Obstacle::small_queues:
    case Obstacle::card_unhealthy:
    case Obstacle::card_share:
    case Obstacle::card_memory:
    case Obstacle::queues:
      return card_phrases(encounter.request.demand, refusal);
    case Obstacle::small_link:
    case Obstacle::link_unregistered:
    case Obstacle::link_down:
    case Obstacle::stale:
    case Obstacle::delay:
    case Obstacle::loss:
    case Obstacle::congested:
      break;
  }
  return path_phrases(encounter, refusal);
}

}  // namespace

Miss describe_refusal(const Encounter& encounter, const Refusal& refusal) {
  Phrases phrases = phrases_of(encounter, refusal);
  return {refusal.obstacle, refusal.closeness(), std::move(phrases.need),
          std::move(phrases.nearest)};
}

std::string describe_offer(const Encounter& encounter, const Offer& offer) {
  std::optional<PathCondition> tightest;
  for (const std::size_t index : offer.paths) {
    const PathCondition path = encounter.evaluator.assess(encounter.request, encounter.node, index);
    if (!tightest || path.headroom < tightest->headroom) {
      tightest = path;
    }
  }
  return tightest ? "found " + headroom_text(encounter, *tightest, tightest->headroom.real()) : "";
}

std::string describe_detour(const Miss& miss, std::int64_t nodes) {
  return fmt::format("passed over {} with room but a poor channel: it {}, and the best {}",
                     count_of(nodes, "node"), miss.need, miss.nearest);
}

}  // namespace weir
