#include "core/placement/miss.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace weir {
namespace {

std::string_view tally_label(Obstacle obstacle) {
  if (reason_of(obstacle) == Reason::too_large) {
    return "too small";
  }
  switch (obstacle) {
    case Obstacle::labels:
      return "with other labels";
    case Obstacle::taint:
      return "tainted";
    case Obstacle::rule:
      return "closed by a rule";
    case Obstacle::apart:
      return "with a tenant that it must be apart from";
    case Obstacle::rented:
      return "rented for urgent work";
    case Obstacle::not_lent:
    case Obstacle::outlasts_window:
    case Obstacle::owner_stale:
      return "not lent to it";
    case Obstacle::lease_full:
      return "with too little left to lend";
    case Obstacle::numa:
      return "with no room on one NUMA node";
    case Obstacle::no_resource:
      return "without a named resource";
    case Obstacle::no_cards:
    case Obstacle::model:
      return "without such cards";
    case Obstacle::no_link:
    case Obstacle::link_unregistered:
    case Obstacle::link_down:
      return "without a working link";
    case Obstacle::node_unhealthy:
    case Obstacle::card_unhealthy:
      return "unhealthy";
    case Obstacle::cordoned:
      return "being drained";
    case Obstacle::silent:
      return "silent or returning";
    case Obstacle::cpu:
      return "short of cpu";
    case Obstacle::memory:
      return "short of memory";
    case Obstacle::named:
      return "short of a named resource";
    case Obstacle::stale:
      return "with stale links";
    case Obstacle::delay:
    case Obstacle::loss:
      return "with too much delay or loss";
    case Obstacle::congested:
      return "with congested links";
    default:
      return "with no room on their cards";
  }
}

/// "; other nodes: 3 short of cpu, 12 too small", or nothing.
std::string others_text(const Tally& tally, Obstacle nearest) {
  std::vector<std::pair<std::string_view, std::int64_t>> groups;
  for (std::size_t index = obstacle_count; index-- > 0;) {
    const auto obstacle = static_cast<Obstacle>(index);
    if (obstacle == nearest || tally.at(index) == 0) {
      continue;
    }
    const std::string_view label = tally_label(obstacle);
    auto group = std::ranges::find(groups, label, [](const auto& entry) { return entry.first; });
    if (group == groups.end()) {
      group = groups.emplace(group, label, 0);
    }
    group->second += tally.at(index);
  }
  std::string text;
  for (const auto& [label, nodes] : groups) {
    text += fmt::format("{} {} {}", text.empty() ? "; other nodes:" : ",", nodes, label);
  }
  return text;
}

}  // namespace

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void Miss::merge(const Miss& other) {
  if (other.says_nothing()) {
    return;
  }
  Tally sum;
  std::ranges::transform(tally, other.tally, sum.begin(), std::plus{});

  const Reliefs lifting = bar_reliefs | other.bar_reliefs;
  const auto nearness = [](const Miss& miss) {
    return std::tuple{miss.gang_ceiling,  miss.gang_fitted, !miss.bar.empty(),
                      !miss.need.empty(), miss.obstacle,    miss.closeness};
  };
  if (nearness(other) > nearness(*this)) {
    *this = other;
  }
  tally = sum;

  bar_reliefs = lifting;
}

Reliefs Miss::reliefs() const {
  Reliefs reliefs = only(Relief::fleet) | bar_reliefs;
  for (std::size_t index = 0; index < obstacle_count; ++index) {
    if (tally.at(index) > 0) {
      reliefs |= reliefs_of(static_cast<Obstacle>(index));
    }
  }
  return reliefs;
}

bool Miss::for_want_of_room() const {
  return !never_fits() && (gang_fitted > 0 || (reliefs() & room_reliefs).any());
}

JobStatus Miss::status() const {
  const std::int64_t nodes = tally.at(static_cast<std::size_t>(obstacle));
  if (nodes == 0 && bar.empty() && !never_fits()) {
    return {JobState::waiting, Reason::no_nodes, "needs a node; 0 are registered"};
  }
  std::string message;
  if (gang_wanted > 1) {
    message = fmt::format("{} tasks must start together{}", gang_wanted,
                          gang_domain.empty() ? "" : " in one " + gang_domain);
    if (never_fits()) {
      return {JobState::waiting, Reason::too_large,
              fmt::format("{}, and no {} could hold more than {} even when empty", message,
                          gang_domain.empty() ? "cluster" : gang_domain, gang_ceiling)};
    }
    message += fmt::format(" and {} fit; the next ", gang_fitted);
  }
  if (!bar.empty()) {
    return {JobState::waiting, Reason::constrained, message + bar + aside};
  }
  message += need;
  if (nearest.empty()) {
    message += fmt::format("; no node has that, of {} looked at", nodes);
  } else {
    message += fmt::format("; the best of {} {}", count_of(nodes, "node"), nearest);
  }
  return {JobState::waiting, reason_of(obstacle), message + others_text(tally, obstacle) + aside};
}

}  // namespace weir
