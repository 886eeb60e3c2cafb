#include "core/cluster/freshness.hpp"

#include "core/model/lookup.hpp"

namespace weir {

void Freshness::hear(const LinkKey& link, const LinkSample& sample, WallTime measured,
                     const Context& context, Dirty& dirty) {
  if (!sample.used && !sample.loss && !sample.delay && !sample.queue) {
    return;
  }
  const EngineTime heard = context.now.metrics - (context.now.wall - measured);
  const auto [place, first] = links_.try_emplace(link, Entry{heard});
  Entry& entry = place->second;
  entry.has_traffic |= sample.used.has_value();
  if (first) {
    fresh_.emplace(heard, link);
  } else if (heard <= entry.heard || (entry.has_traffic && !sample.used)) {
    return;
  } else if (!entry.stale) {
    auto position = fresh_.extract({entry.heard, link});
    position.value().first = heard;
    fresh_.insert(fresh_.end(), std::move(position));
  } else if (heard + context.policy->channel.stale_after > context.now.metrics) {
    entry.stale = false;
    fresh_.emplace(heard, link);
    dirty.suspect_links.insert(link);
    dirty.mark(link);
    dirty.reliefs |= only(Relief::channel);
  }
  entry.heard = heard;
}

void Freshness::expire(const Context& context, Dirty& dirty) {
  while (next_expiry(context).value_or(EngineTime::max()) <= context.now.metrics) {
    const LinkKey link = fresh_.extract(fresh_.begin()).value().second;
    links_.at(link).stale = true;
    dirty.mark(link);
    dirty.reliefs |= only(Relief::channel);  // Nothing new fits, but a reason for waiting changes.
  }
}

void Freshness::forget(const LinkKey& link) {
  if (const auto entry = links_.extract(link)) {
    fresh_.erase({entry.mapped().heard, link});
  }
}

bool Freshness::reports_traffic(const LinkKey& link) const {
  const auto entry = links_.find(link);
  return entry != links_.end() && entry->second.has_traffic;
}

bool Freshness::stale(const LinkKey& link) const {
  const Entry* entry = lookup(links_, link);
  return entry != nullptr && entry->stale;
}

std::optional<Duration> Freshness::age(const LinkKey& link, EngineTime now) const {
  const Entry* entry = lookup(links_, link);
  return entry != nullptr ? std::optional{now - entry->heard} : std::nullopt;
}

std::optional<EngineTime> Freshness::next_expiry(const Context& context) const {
  if (fresh_.empty()) {
    return std::nullopt;
  }
  return fresh_.begin()->first + context.policy->channel.stale_after;
}

void Freshness::reindex() {
  for (const auto& [link, entry] : links_) {
    if (!entry.stale) {
      fresh_.emplace(entry.heard, link);
    }
  }
}

}  // namespace weir
