#include "core/node/node.hpp"

#include <algorithm>
#include <cmath>

namespace weir {

std::vector<std::optional<std::size_t>> Node::describe(std::shared_ptr<const NodeSpec> spec) {
  const std::shared_ptr<const NodeSpec> old = std::exchange(spec_, std::move(spec));
  const NodeSpec none;
  const NodeSpec& before = old ? *old : none;

  std::vector<LinkEstimator> links;
  for (const LinkSpec& link : spec_->links) {
    const auto index = index_of(before.links, link.name);
    links.push_back(index ? std::move(links_[*index]) : LinkEstimator{});
  }
  links_ = std::move(links);

  std::vector<std::optional<std::size_t>> origins = card_origins(before, *spec_);
  std::vector<CardMemo> cards;
  cards.reserve(origins.size());
  for (const auto& origin : origins) {
    CardMemo& memo = cards.emplace_back(origin ? cards_[*origin] : CardMemo{});
    // A repeat of the report that the old card had failed must not take its replacement down.
    const auto namesake = index_of(before.cards, spec_->cards[cards.size() - 1].name);
    if (namesake && !origin) {
      memo.healthy.at = cards_[*namesake].healthy.at + Duration{1};
    }
  }
  cards_ = std::move(cards);
  return origins;
}

std::vector<CardWork> Node::observe(const std::vector<NodeObservation>& observations,
                                    const ChannelPolicy& policy) {
  // In a large fleet none of this is in the cache, and it is quicker asked for all at once.
  for (std::size_t card = 0; !observations.empty() && card < cards_.size(); ++card) {
    __builtin_prefetch(&cards_[card]);
    __builtin_prefetch(&spec_->cards[card].name);
  }
  std::vector<CardWork> work;
  for (const NodeObservation& seen : observations) {
    observe_links(seen, policy);
    observe_host(seen, policy);
    std::size_t expected = 0;
    for (const CardSample& sample : seen.sample->cards) {
      if (const auto card = index_of(spec_->cards, sample.name, expected++)) {
        observe_card(*card, sample, seen.at, work);
      }
    }
  }
  return work;
}

void Node::observe_links(const NodeObservation& seen, const ChannelPolicy& policy) {
  for (std::size_t position = 0; position < seen.sample->links.size(); ++position) {
    const LinkSample& sample = seen.sample->links[position];
    const auto index = index_of(spec_->links, sample.name, position);
    if (!index) {
      continue;
    }
    LinkEstimator& link = links_[*index];
    const LinkBackground background{spec_->links[*index].rate, seen.own_traffic[position]};
    const auto changes = link.observe(seen.at, sample, background, policy);
    if (changes.reading) {
      report_.links.emplace_back(*index, link.reading());
    }
    if (changes.outlook) {
      report_.outlooks.emplace_back(*index, link.outlook());
    }
    if (changes.health) {
      report_.health.push_back({spec_->name, Part::link, sample.name, link.healthy()});
    }
  }
}

void Node::observe_host(const NodeObservation& seen, const ChannelPolicy& policy) {
  const auto observe = [&](Gauge& gauge, auto used, auto own, auto total) {
    return used &&
           gauge.observe(seen.at, std::max(0.0, (*used - own).real()), total.real(), policy);
  };
  const Sample& sample = *seen.sample;
  const HostResources& total = spec_->resources;
  const bool cpu = observe(foreign_cpu_, sample.cpu_used, seen.own_host.cpu, total.cpu);
  const bool memory =
      observe(foreign_memory_, sample.memory_used, seen.own_host.memory, total.memory);
  if (cpu || memory) {
    report_.foreign =
        HostUse{{std::llround(foreign_cpu_.value())}, {std::llround(foreign_memory_.value())}};
  }
  if (sample.healthy && health_.observe(seen.at, *sample.healthy)) {
    report_.health.push_back({spec_->name, Part::node, {}, health_.healthy()});
  }
}

void Node::observe_card(std::size_t card, const CardSample& sample, WallTime at,
                        std::vector<CardWork>& work) {
  const auto tell = [&](CardObservation observation) {
    auto place = std::ranges::lower_bound(work, card, {}, &CardWork::card);
    if (place == work.end() || place->card != card) {
      const auto index = place - work.begin();
      work.reserve(cards_.size());
      place = work.insert(work.begin() + index, {.card = card});
    }
    place->observations.push_back(observation);
  };

  CardMemo& memo = cards_[card];
  if (auto& last = memo.utilization; sample.utilization && at >= last.at) {
    const bool repeat = memo.settled && sample.utilization == last.value;
    if (!repeat) {
      if (last.withheld) {  // The filter must know for how long the old value held.
        tell({.at = last.at, .utilization = last.value});
      }
      tell({.at = at, .utilization = sample.utilization});
      memo.settled = false;
    }
    last = {sample.utilization, at, repeat};
  }
  if (auto& last = memo.healthy; sample.healthy && at >= last.at) {
    if (*sample.healthy != last.value.value_or(true)) {
      tell({.at = at, .healthy = sample.healthy});
    }
    last = {sample.healthy, at};
  }
}

void Node::absorb(std::size_t card, const CardReport& report) {
  cards_[card].settled = report.settled;
  if (report.utilization) {
    report_.card_utilization.emplace_back(card, *report.utilization);
  }
  const std::string& name = spec_->cards[card].name;
  if (report.failed) {
    report_.health.push_back({spec_->name, Part::card, name, false});
  }
  if (report.healthy.value_or(false)) {
    report_.health.push_back({spec_->name, Part::card, name, true});
  }
}

}  // namespace weir
