#include "core/lending/sizing.hpp"

#include <algorithm>
#include <cmath>
#include "core/model/lookup.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

/// What is kept is rounded up to a hundredth of the node's, or a twentieth of a card, so that noise
/// changes nothing.
constexpr std::int64_t host_steps = 100;
constexpr std::int64_t card_step = 50;

std::int64_t rounded_up(double amount, std::int64_t step, std::int64_t most) {
  const double steps =
      std::ceil(std::min(amount, static_cast<double>(most)) / static_cast<double>(step));
  return std::min(static_cast<std::int64_t>(steps) * step, most);
}

/// Of cards, only whole ones: half of three is one.
std::int64_t percent_of(std::string_view resource, double percent, std::int64_t amount) {
  const auto part = static_cast<std::int64_t>(static_cast<double>(amount) * percent / 100);
  return is_accelerator(resource) && percent < 100 ? part - (part % whole_card.count) : part;
}

void cap(Units& units, const std::string& resource, std::int64_t most) {
  std::int64_t& known = units.try_emplace(resource, most).first->second;
  known = std::max<std::int64_t>(std::min(known, most), 0);
}

struct OwnersResource {
  std::string resource;
  std::int64_t total = 0;
  std::int64_t owned = 0;  // Booked for the owner's own tasks.
  const Tracker* outside = nullptr;
};

void size_resource(Sizing& sizing, const Lease& lease, const OwnersResource& stock) {
  const auto& [resource, total, owned, outside] = stock;
  std::int64_t left = total - owned;
  if (owned > 0) {  // An adopted task is booked over those of borrowers.
    cap(sizing.unbooked, resource, left);
    cap(sizing.limit, resource, left);
  }
  if (outside != nullptr) {
    const std::int64_t step =
        is_accelerator(resource) ? card_step : std::max<std::int64_t>(total / host_steps, 1);
    const double headroom = static_cast<double>(total) * lease.headroom_percent / 100;
    const double surge = lease.forecast ? outside->surge() : 0;
    const double recent = outside->peak(std::chrono::minutes{1});
    const double expected = std::max(recent, lease.forecast ? outside->ahead() : 0);
    const std::int64_t kept =
        rounded_up(std::max(expected + headroom, recent + surge + (headroom / 2)), step, total);
    sizing.loan.kept[resource] = kept;
    cap(sizing.loan.size, resource, left - kept);
    cap(sizing.limit, resource,
        left - rounded_up(outside->latest() + std::max(headroom / 2, surge), 1, total));
    cap(sizing.free, resource, left - rounded_up(outside->latest(), 1, total));
    left -= rounded_up(expected, 1, total);
  }
  if (const double* percent = lookup(lease.max_percent, resource)) {
    const std::int64_t step =
        outside != nullptr && !is_accelerator(resource) && left != total - owned
            ? std::max<std::int64_t>(total / host_steps, 1)
            : 1;
    cap(sizing.loan.size, resource, percent_of(resource, *percent, left - (left % step)));
    cap(sizing.limit, resource, percent_of(resource, *percent, total));
  }
}

/// A card that has fallen silent beside others is kept whole.
std::vector<Milli> kept_on_cards(const NodeSpec& node, const Lease& lease, const OwnerUse& use,
                                 const ChannelPolicy& policy) {
  const WallTime stale = use.cards_heard() - policy.stale_after;
  std::vector<Milli> kept;
  for (const CardSpec& card : node.cards) {
    const OwnerUse::CardUse seen = use.card(card.name);
    const bool unknown = seen.at == WallTime{}
                             ? lease.wait_for_readings && card.kind != CardKind::nic
                             : seen.at <= stale;
    const Milli used = unknown ? whole_card : seen.recent();
    kept.push_back(
        {used ? rounded_up(used.real() + (whole_card.real() * lease.headroom_percent / 100),
                           card_step, whole_card.count)
              : 0});
  }
  return std::ranges::count(kept, Milli{}) == std::ssize(kept) ? std::vector<Milli>{} : kept;
}

}  // namespace

Units capacity_of(const NodeSpec& node) {
  Units total{{"cpu", node.resources.cpu.count}, {"memory", node.resources.memory.count}};
  for (const auto& [name, amount] : node.resources.named) {
    total[name] = amount.count;
  }
  for (const CardSpec& card : node.cards) {
    if (card.kind == CardKind::nic) {
      total["queues"] += card.queues;
      continue;
    }
    total[std::string{to_text(card.kind)}] += whole_card.count;
    if (card.kind == CardKind::gpu) {
      total["gpu_memory"] += card.memory.count;
    }
  }
  for (const LinkSpec& link : node.links) {
    total["bandwidth"] += link.rate.count;
  }
  return total;
}

Sizing size_loan(const ClusterState& state, const NodeAccount& node,
                 const LeaseCalendar::Entry& governing, const OwnerUse* owner) {
  static const OwnerUse unsampled;
  const OwnerUse& use = owner != nullptr ? *owner : unsampled;
  const Lease& lease = *governing.lease;
  const EngineTime now = state.context.now.metrics;
  Sizing sizing{.loan = {.lease = lease.name}, .complaint = use.complaint(lease, state.context)};
  sizing.calm = sizing.complaint.empty() &&
                (!use.last_complaint() || *use.last_complaint() + lease.grace <= now);

  const auto expiry = use.expiry(state.context.policy->channel);
  const bool stale = expiry ? *expiry <= now : lease.wait_for_readings;
  sizing.loan.state = stale         ? LoanState::stale
                      : sizing.calm ? LoanState::open
                                    : LoanState::strained;

  sizing.loan.size = sizing.limit = lease.max;
  sizing.loan.kept_on_cards = kept_on_cards(*node.spec, lease, use, state.context.policy->channel);
  Amounts owned;
  for (const BookingId id : node.bookings) {
    if (const Booking& booking = state.ledger().booking(id);
        lease_role_of(*booking.job) != LeaseRole::borrower) {
      add(owned, amounts_of(booking.resources()));
    }
  }
  for (const auto& [resource, total] : capacity_of(*node.spec)) {
    const Sum* booked = lookup(owned, resource);
    const auto* measure = lookup(use.measures(), resource);
    size_resource(sizing, lease,
                  {resource, total, booked != nullptr ? static_cast<std::int64_t>(*booked) : 0,
                   measure != nullptr ? &measure->tracker : nullptr});
  }
  if (governing.opening.open) {
    sizing.loan.until = state.calendar().lends_until(node.spec->labels);
  } else {
    sizing.loan = {lease.name, LoanState::closed};  // Its limit still protects the owner.
  }
  return sizing;
}

}  // namespace weir
