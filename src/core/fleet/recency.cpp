#include "core/fleet/recency.hpp"

#include <algorithm>

namespace weir {

bool Recency::admit(Key key, std::optional<WallTime> time, const Moment& now) {
  if (!time) {
    return true;
  }
  // Clamped, or one event from a fast clock would shut out those after it.
  const Entry seen{std::min(*time, now.wall), now.engine};
  const auto [entry, added] = entries_.try_emplace(key, seen);
  if (added) {
    reviews_.emplace_hint(reviews_.end(), now.engine, std::move(key));
  } else if (seen.latest < entry->second.latest) {
    return false;
  }
  entry->second = seen;
  return true;
}

bool Recency::outdates(const Key& key, std::optional<WallTime> time) const {
  const auto entry = entries_.find(key);
  return time && entry != entries_.end() && *time < entry->second.latest;
}

void Recency::forget_old(EngineTime now) {
  while (!reviews_.empty() && reviews_.begin()->first + memory <= now) {
    Key key = std::move(reviews_.extract(reviews_.begin()).value().second);
    if (entries_.at(key).seen + memory <= now) {
      entries_.erase(key);
    } else {
      reviews_.emplace(now, std::move(key));
    }
  }
}

}  // namespace weir
