#include "core/placement/refusal.hpp"

namespace weir {

double Refusal::closeness() const {
  if (cards_wanted > 1 && obstacle < Obstacle::stale) {
    return static_cast<double>(cards_passed);
  }
  if (obstacle == Obstacle::delay || obstacle == Obstacle::loss) {
    return -offered;
  }
  return wanted > 0 ? offered / wanted : 0;
}

bool Refusal::nearer_than(const Refusal& other) const {
  return obstacle != other.obstacle ? obstacle > other.obstacle : closeness() > other.closeness();
}

Reliefs reliefs_of(Obstacle obstacle) {
  const Reliefs always = only(Relief::fleet);
  if (obstacle >= Obstacle::stale) {
    // Another card of the node, now taken, may have a better path.
    return always | only(Relief::channel) | only(Relief::cards);
  }
  switch (obstacle) {
    case Obstacle::card_share:
    case Obstacle::card_memory:
    case Obstacle::queues:
      return always | only(Relief::cards);
    case Obstacle::numa:
      return always | only(Relief::cards) | only(Relief::channel);
    case Obstacle::cpu:
      return always | only(Relief::cpu);
    case Obstacle::memory:
      return always | only(Relief::memory);
    case Obstacle::named:
      return always | only(Relief::named);
    case Obstacle::lease_full:
    case Obstacle::apart:
      return always | room_reliefs | only(Relief::departure);
    default:
      return always;
  }
}

Reason reason_of(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::rule:
      return Reason::forbidden;
    case Obstacle::rented:
    case Obstacle::not_lent:
    case Obstacle::outlasts_window:
    case Obstacle::lease_full:
      return Reason::not_lent;
    case Obstacle::owner_stale:
      return Reason::stale;
    case Obstacle::apart:
      return Reason::constrained;
    default:
      break;
  }
  if (obstacle <= Obstacle::no_link) {
    return Reason::no_match;
  }
  if (obstacle <= Obstacle::small_link) {
    return Reason::too_large;
  }
  if (obstacle <= Obstacle::link_down) {
    return Reason::unhealthy;
  }
  if (obstacle == Obstacle::cordoned) {
    return Reason::cordoned;
  }
  if (obstacle == Obstacle::silent) {
    return Reason::node_silent;
  }
  if (obstacle <= Obstacle::named) {
    return Reason::no_fit;
  }
  return obstacle == Obstacle::stale ? Reason::stale : Reason::congested;
}

bool is_on_path(Obstacle obstacle) {
  return obstacle >= Obstacle::stale || obstacle == Obstacle::small_link ||
         obstacle == Obstacle::link_unregistered || obstacle == Obstacle::link_down;
}

std::string_view to_text(Obstacle obstacle) {
  static constexpr auto names = std::to_array<std::string_view>({"labels",
                                                                 "taint",
                                                                 "no_resource",
                                                                 "no_cards",
                                                                 "model",
                                                                 "no_link",
                                                                 "rule",
                                                                 "rented",
                                                                 "few_cards",
                                                                 "small_numa",
                                                                 "small_card_memory",
                                                                 "small_queues",
                                                                 "small_cpu",
                                                                 "small_memory",
                                                                 "small_named",
                                                                 "small_link",
                                                                 "node_unhealthy",
                                                                 "card_unhealthy",
                                                                 "link_unregistered",
                                                                 "link_down",
                                                                 "cordoned",
                                                                 "silent",
                                                                 "not_lent",
                                                                 "outlasts_window",
                                                                 "owner_stale",
                                                                 "card_share",
                                                                 "card_memory",
                                                                 "queues",
                                                                 "numa",
                                                                 "cpu",
                                                                 "memory",
                                                                 "named",
                                                                 "lease_full",
                                                                 "apart",
                                                                 "stale",
                                                                 "delay",
                                                                 "loss",
                                                                 "congested"});
  static_assert(names.size() == obstacle_count);
  return names.at(static_cast<std::size_t>(obstacle));
}

}  // namespace weir
