#include "view/link_facts.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir::view {
namespace {

/// A first sample is not yet confirmed, and so has given no outlook. It is all that there is to
/// show.
LinkOutlook first_outlook(const LinkState& link) {
  const LinkReading& reading = link.reading;
  const LinkLevel level{reading.foreign ? reading.foreign + link.booked : BitsPerSecond{},
                        reading.foreign, reading.delay, reading.loss};
  return {level, level};
}

Condition condition_of(const LinkFacts& link, BitsPerSecond usable) {
  if (link.state.status != LinkStatus::up) {
    return link.state.status == LinkStatus::stale ? Condition::stale : Condition::down;
  }
  const LinkOutlook outlook = link.outlook.value_or(LinkOutlook{});
  const double mark = congested_load * usable.real();
  if (link.troubled > 0 || outlook.now.used.real() >= mark) {
    return Condition::congested;
  }
  // Placement goes by a jump at once, before it is confirmed.
  const BitsPerSecond jumped = outlook.now.used - outlook.now.foreign + link.state.reading.foreign;
  return std::max(outlook.soon.used, jumped).real() >= mark ? Condition::rising : Condition::ok;
}

}  // namespace

double LinkFacts::load() const {
  const BitsPerSecond measured = outlook ? outlook->now.used : BitsPerSecond{};
  return state.rate
             ? std::max(measured, state.booked + state.reading.foreign).real() / state.rate.real()
             : 0;
}

LinkReader::LinkReader(const ClusterState& state) : state_(state) {
  for (const auto& [booking, trouble] : state.cases.troubled) {
    if (trouble.link && state.ledger().find_booking(booking) != nullptr) {
      ++troubled_[*trouble.link];
    }
  }
}

LinkFacts LinkReader::read(const LinkKey& link) const {
  static const Hops alone{0};
  LinkFacts facts{.state = state_.link_state(link)};
  const PathCondition path =
      assess_path({&facts.state, 1}, alone, {}, state_.context.policy->channel.overhead);
  facts.capacity = path.capacity;
  facts.headroom = path.headroom;
  if (state_.freshness.age(link, state_.context.now.metrics)) {
    const LinkOutlook* outlook = state_.readings.outlook(link);
    facts.outlook = outlook != nullptr ? *outlook : first_outlook(facts.state);
    facts.reports_traffic = state_.freshness.reports_traffic(link);
  }
  if (const std::int32_t* troubled = lookup(troubled_, link)) {
    facts.troubled = *troubled;
  }
  facts.condition = condition_of(facts, path.ceiling);
  return facts;
}

const LinkFacts& LinkReader::read_shared(const std::string& name) {
  const auto [entry, is_new] = shared_.try_emplace(name);
  if (is_new) {
    entry->second = read({.name = name});
  }
  return entry->second;
}

}  // namespace weir::view
