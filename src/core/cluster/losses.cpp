#include "core/cluster/losses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/model/lookup.hpp"
#include "core/placement/matching.hpp"
#include "core/rules/breaches.hpp"

namespace weir {
namespace {

struct Fault {
  ReleaseCause cause;
  std::string message;
};

std::vector<const Booking*> by_claim(const ClusterLedger& ledger, const std::set<BookingId>& ids) {
  std::vector<const Booking*> bookings;
  for (const BookingId id : ids) {
    if (const Booking& booking = ledger.booking(id); !booking.releasing && !booking.in_doubt) {
      bookings.push_back(&booking);
    }
  }
  std::ranges::stable_sort(bookings, std::greater{}, [](const Booking* booking) {
    return std::pair{booking->stands_firm(), booking->job->priority};
  });
  return bookings;
}

Loss loss_of(const Booking& booking, Fault fault) {
  return {booking.job->key, booking.attempt, fault.cause, std::move(fault.message)};
}

/// `kept` is the bandwidth of the bookings that stay, this one included.
std::optional<Fault> link_fault(const LinkAccount& link, const std::string& name,
                                BitsPerSecond kept) {
  if (!link.rate) {
    return Fault{ReleaseCause::link_lost, fmt::format("link {} was removed", name)};
  }
  if (!link.healthy) {
    return Fault{ReleaseCause::link_lost, fmt::format("link {} is reported unhealthy", name)};
  }
  if (kept > link.rate) {
    return Fault{ReleaseCause::capacity_reduced,
                 fmt::format("link {} now carries only {}", name, to_text(link.rate))};
  }
  return std::nullopt;
}

bool serves(const CardSpec& card, const CardGrant& grant, const Resources& resources) {
  if (uuids_differ(card.uuid, grant.uuid) || (card.kind == CardKind::nic) != (grant.queues > 0)) {
    return false;
  }
  return card.kind == CardKind::nic || resources.of(card.kind) ||
         (card.kind == CardKind::gpu && resources.gpu_memory);
}

/// Refills a node with its bookings, one at a time.
class Refill {
 public:
  Refill(const ClusterLedger& ledger, const NodeAccount& node)
      : ledger_(ledger), node_(node), cards_(node.cards.size()) {}

  /// Keeps the booking, or says why it cannot stay.
  std::optional<Fault> keep(const Booking& booking) {
    count(booking, 1);
    std::optional<Fault> found = booking.stands_firm() ? std::nullopt : fault(booking);
    if (found) {
      count(booking, -1);
    }
    return found;
  }

 private:
  void count(const Booking& booking, std::int32_t sign) {
    add(host_, booking.resources().host, sign);
    for (const CardGrant& grant : booking.placement.cards) {
      if (const auto card = index_of(node_.spec->cards, grant.name)) {
        cards_[*card].add(grant, sign);
      }
    }
    for (const LinkKey& link : booking.links) {
      links_[link] += booking.resources().bandwidth * sign;
    }
  }

  [[nodiscard]] std::optional<Fault> fault(const Booking& booking) const {
    if (!node_.healthy) {
      return Fault{ReleaseCause::node_unhealthy, "the node is reported unhealthy"};
    }
    if (const Taint* taint =
            untolerated(booking.job->demand, node_.spec->taints, TaintEffect::no_execute)) {
      return Fault{ReleaseCause::unmatched, "the node has the taint " + to_text(*taint)};
    }
    for (const CardGrant& grant : booking.placement.cards) {
      if (auto found = card_fault(grant, booking.resources())) {
        return found;
      }
    }
    for (const LinkKey& link : booking.links) {
      if (link.node == LinkKey::shared) {
        continue;
      }
      if (auto found = link_fault(*ledger_.find_link(link), link.name, links_.at(link))) {
        return found;
      }
    }
    return host_fault(booking.resources().host);
  }

  [[nodiscard]] std::optional<Fault> card_fault(const CardGrant& grant,
                                                const Resources& resources) const {
    const auto index = index_of(node_.spec->cards, grant.name);
    if (!index || !serves(node_.spec->cards[*index], grant, resources)) {
      return Fault{ReleaseCause::card_lost,
                   fmt::format("card {} was {}", grant.name, index ? "replaced" : "removed")};
    }
    if (!node_.cards[*index].healthy) {
      return Fault{ReleaseCause::card_lost,
                   fmt::format("card {} is reported unhealthy", grant.name)};
    }
    const CardSpec& card = node_.spec->cards[*index];
    if (cards_[*index].memory > card.memory || cards_[*index].queues > card.queues) {
      return Fault{ReleaseCause::capacity_reduced,
                   fmt::format("card {} now has too little memory or too few queues", card.name)};
    }
    return std::nullopt;
  }

  /// Tasks that stand firm may have overfilled what this one does not take.
  [[nodiscard]] std::optional<Fault> host_fault(const HostResources& taken) const {
    const HostResources& total = node_.spec->resources;
    const auto reduced = [](auto amount, std::string_view name) {
      return Fault{ReleaseCause::capacity_reduced,
                   fmt::format("the node now has only {} of {}", to_text(amount), name)};
    };
    if (taken.cpu && host_.cpu > total.cpu) {
      return reduced(total.cpu, "cpu");
    }
    if (taken.memory && host_.memory > total.memory) {
      return reduced(total.memory, "memory");
    }
    for (const auto& [name, amount] : host_.named) {
      const Milli* entry = lookup(total.named, name);
      if (const Milli offered = entry != nullptr ? *entry : Milli{};
          amount > offered && taken.named.contains(name)) {
        return reduced(offered, name);
      }
    }
    return std::nullopt;
  }

  const ClusterLedger& ledger_;
  const NodeAccount& node_;
  HostResources host_;
  std::vector<CardAccount> cards_;
  std::map<LinkKey, BitsPerSecond> links_;
};

}  // namespace

std::vector<Loss> losses_on(const ClusterLedger& ledger, const NodeAccount& node,
                            const Policy& policy) {
  std::vector<Loss> losses;
  Refill refill(ledger, node);
  for (const Booking* booking : by_claim(ledger, node.bookings)) {
    if (auto fault = refill.keep(*booking)) {
      losses.push_back(loss_of(*booking, std::move(*fault)));
    }
  }
  std::ranges::move(breaches_on(ledger, node, policy), std::back_inserter(losses));
  return losses;
}

std::vector<Loss> losses_on_shared_link(const ClusterLedger& ledger, const std::string& name) {
  std::vector<Loss> losses;
  const LinkAccount* link = ledger.find_link({.name = name});
  if (link == nullptr) {
    return losses;
  }
  BitsPerSecond kept;
  for (const Booking* booking : by_claim(ledger, link->bookings)) {
    const BitsPerSecond bandwidth = booking->resources().bandwidth;
    if (auto fault = link_fault(*link, name, kept + bandwidth); fault && !booking->stands_firm()) {
      losses.push_back(loss_of(*booking, std::move(*fault)));
    } else {
      kept += bandwidth;
    }
  }
  return losses;
}

std::vector<Loss> losses_with(const ClusterLedger& ledger, const NodeAccount& node,
                              std::string_view fate) {
  std::vector<Loss> losses;
  for (const BookingId id : node.bookings) {
    const Booking& booking = ledger.booking(id);
    losses.push_back({booking.job->key, booking.attempt, std::nullopt,
                      fmt::format("node {} was {}", node.spec->name, fate)});
  }
  return losses;
}

}  // namespace weir
