#include "core/lending/owner_use.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <set>
#include "core/model/lookup.hpp"
#include "core/model/portable_math.hpp"

namespace weir {
namespace {

/// On a card that has Weir's tasks, so much beyond their shares is taken for noise.
constexpr Milli card_noise{50};
// Without a `max_delay`, a delay has worsened once it is past both of these, against the last hour.
constexpr int delay_factor = 4;
constexpr std::chrono::milliseconds delay_allowance{5};

EngineTime on_metrics_clock(WallTime at, const Context& context) {
  return context.now.metrics - (context.now.wall - at);
}

}  // namespace

/// What Weir's tasks account for in one sample.
struct OwnerUse::Own {
  Milli cpu;
  Milli unsure_cpu;  // Of `cpu`, that of tasks whose throttle has changed during the sample.
  Bytes memory;
  std::map<std::string, Milli> cards;
};

OwnerUse::Own OwnerUse::own_use(const ClusterLedger& ledger, const NodeAccount& node, WallTime at,
                                const Context& context) const {
  // A sample may be a mean over the window before its time.
  const WallTime from = at - context.policy->channel.window;
  const EngineTime began = context.now.engine - (context.now.wall - from);
  Own own;
  for (const BookingId id : node.bookings) {
    const Booking& booking = ledger.booking(id);
    const bool unsure = booking.throttled_at > std::max(began, EngineTime{});
    if (booking.confirmed || booking.role == Role::arriving) {
      const Milli cpu = booking.resources().host.cpu;
      own.cpu += unsure ? cpu : Milli{cpu.count * booking.throttle / 100};
      own.unsure_cpu += unsure ? cpu : Milli{};
      own.memory += booking.resources().host.memory;
    }
    // A task may be on its card before its ack has come. Few hosts can throttle it there.
    for (const CardGrant& card : booking.placement.cards) {
      own.cards[card.name] += card.share;
    }
  }
  for (const Leaver& leaver : leavers_) {
    if (leaver.at > from) {
      own.cpu += leaver.host.cpu;
      own.memory += leaver.host.memory;
      for (const CardGrant& card : leaver.cards) {
        own.cards[card.name] += card.share;
      }
    }
  }
  return own;
}

void OwnerUse::observe(const ClusterLedger& ledger, const NodeAccount& node, const Sample& sample,
                       WallTime at, const Context& context) {
  const Own own = own_use(ledger, node, at, context);
  if (sample.cpu_used) {
    // What a throttle has just freed must not pass for the owner's relief.
    const std::int64_t least = (*sample.cpu_used - own.cpu).count;
    const Measure* known = lookup(measures_, "cpu");
    const std::int64_t before = known != nullptr ? std::llround(known->tracker.latest()) : 0;
    measure("cpu", std::clamp(before, least, least + own.unsure_cpu.count), at, context);
  }
  if (sample.memory_used) {
    measure("memory", (*sample.memory_used - own.memory).count, at, context);
  }
  observe_cards(*node.spec, sample, own, at, context);
  observe_suffering(*node.spec, sample, at, context);
}

void OwnerUse::measure(std::string_view resource, std::int64_t amount, WallTime at,
                       const Context& context) {
  const EngineTime heard = on_metrics_clock(at, context);
  Measure& known =
      measures_.try_emplace(std::string{resource}, Measure{.heard = heard}).first->second;
  known.tracker.observe(at, static_cast<double>(std::max<std::int64_t>(amount, 0)));
  known.heard = std::max(known.heard, heard);
}

void OwnerUse::observe_cards(const NodeSpec& node, const Sample& sample, const Own& own,
                             WallTime at, const Context& context) {
  using std::chrono::floor;
  using std::chrono::minutes;
  std::set<CardKind> kinds;
  for (const CardSample& card : sample.cards) {
    const auto index = index_of(node.cards, card.name);
    if (!index || !card.utilization || node.cards[*index].kind == CardKind::nic ||
        at < this->card(card.name).at) {
      continue;
    }
    const Milli* booked = lookup(own.cards, card.name);
    const Milli beyond = Milli{std::llround(*card.utilization * whole_card.real())} -
                         (booked != nullptr ? *booked : Milli{});
    CardUse& use = cards_[card.name];
    if (const minutes passed = floor<minutes>(at) - floor<minutes>(use.at); passed > minutes{0}) {
      use.peak_before = passed == minutes{1} ? use.peak : Milli{};
      use.peak = {};
    }
    use.at = at;
    use.latest = beyond > (booked != nullptr ? card_noise : Milli{}) ? beyond : Milli{};
    use.peak = std::max(use.peak, use.latest);
    kinds.insert(node.cards[*index].kind);
  }
  for (const CardKind kind : kinds) {
    Milli sum;
    for (const CardSpec& card : node.cards) {
      sum += card.kind == kind ? this->card(card.name).latest : Milli{};
    }
    measure(to_text(kind), sum.count, at, context);
  }
}

void OwnerUse::observe_suffering(const NodeSpec& node, const Sample& sample, WallTime at,
                                 const Context& context) {
  const EngineTime heard = on_metrics_clock(at, context);
  const Pressure& pressure = sample.pressure;
  for (const auto& [name, part] :
       {std::pair{"cpu", pressure.cpu}, {"memory", pressure.memory}, {"io", pressure.io}}) {
    if (part && at >= pressures_[name].at) {
      pressures_[name] = {at, heard, *part};
    }
  }
  for (const LinkSample& link : sample.links) {
    if (!link.delay || !index_of(node.links, link.name)) {
      continue;
    }
    const auto micros = static_cast<double>(link.delay->count());
    Delay& delay =
        delays_.try_emplace(link.name, Delay{at, heard, *link.delay, micros}).first->second;
    if (at >= delay.at) {
      delay = {at, heard, *link.delay,
               micros + ((delay.usual - micros) * portable::exp(-in_hours(at - delay.at)))};
    }
  }
}

void OwnerUse::note_leaving(const Booking& booking, const Context& context) {
  if (booking.confirmed) {
    std::erase_if(leavers_, [&](const Leaver& old) {
      return old.at < context.now.wall - context.policy->channel.stale_after;
    });
    const HostResources& host = booking.resources().host;
    leavers_.push_back({context.now.wall, {host.cpu, host.memory}, booking.placement.cards});
  }
}

void OwnerUse::describe(const NodeSpec& node) {
  std::erase_if(cards_, [&](const auto& card) { return !index_of(node.cards, card.first); });
  std::erase_if(delays_, [&](const auto& link) { return !index_of(node.links, link.first); });
  for (const CardKind kind : accelerator_kinds) {
    if (std::ranges::count(node.cards, kind, &CardSpec::kind) == 0) {
      measures_.erase(std::string{to_text(kind)});
    }
  }
}

OwnerUse::CardUse OwnerUse::card(const std::string& name) const {
  const CardUse* use = lookup(cards_, name);
  return use != nullptr ? *use : CardUse{};
}

WallTime OwnerUse::cards_heard() const {
  WallTime last;
  for (const auto& [name, use] : cards_) {
    last = std::max(last, use.at);
  }
  return last;
}

std::optional<EngineTime> OwnerUse::expiry(const ChannelPolicy& policy) const {
  std::optional<EngineTime> first;
  for (const auto& [resource, known] : measures_) {
    first = std::min(known.heard + policy.stale_after, first.value_or(EngineTime::max()));
  }
  if (measures_.empty()) {
    for (const auto& [resource, stall] : pressures_) {
      first = std::max(first, std::optional{stall.heard + policy.stale_after});
    }
  }
  return first;
}

std::string OwnerUse::complaint(const Lease& lease, const Context& context) const {
  const EngineTime stale = context.now.metrics - context.policy->channel.stale_after;
  for (const auto& [name, stall] : pressures_) {
    if (stall.heard > stale && stall.part > lease.max_pressure) {
      return fmt::format("its {} pressure is {}, over the lease's limit of {}", name,
                         percent_text(stall.part), percent_text(lease.max_pressure));
    }
  }
  for (const auto& [link, delay] : delays_) {
    const Duration usual{std::llround(delay.usual)};
    if (const Duration limit =
            lease.max_delay.value_or(std::max(usual * delay_factor, usual + delay_allowance));
        delay.heard > stale && delay.latest > limit) {
      return fmt::format("the delay on its link {} is {}, over the lease's limit of {}", link,
                         to_text(delay.latest), to_text(limit));
    }
  }
  return {};
}

void OwnerUse::judge(const Lease& lease, const Context& context) {
  if (!complaint(lease, context).empty()) {
    last_complaint_ = context.now.metrics;
  }
}

}  // namespace weir
