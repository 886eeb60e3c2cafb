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
    case Obstacle::cpu:
      return always | only(Relief::cpu);
    case Obstacle::memory:
      return always | only(Relief::memory);
    case Obstacle::named:
      return always | only(Relief::named);
    default:
      return always;
  }
}

Reason reason_of(Obstacle obstacle) {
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

}  // namespace weir
