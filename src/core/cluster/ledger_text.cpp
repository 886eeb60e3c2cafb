// A cluster's ledger as text, for tests and the debugger.
#include <fmt/format.h>

#include <array>

#include "core/cluster/ledger.hpp"
#include "core/model/dump.hpp"
#include "core/model/lookup.hpp"

namespace weir {

std::string_view to_text(Role role) {
  constexpr auto names = std::to_array<std::string_view>({"settled", "leaving", "arriving"});
  return names.at(static_cast<std::size_t>(role));
}

std::string ClusterLedger::describe() const {
  std::string text;
  for (const NodeId id : all_nodes()) {
    const NodeAccount& node = nodes_.at(id);
    text += fmt::format("node {} {} healthy={} cordoned={} {} booked={}\n", id, dump(*node.spec),
                        node.healthy, node.cordoned, to_text(node.liveness), dump(node.booked));
    if (const Loan* loan = find_loan(id)) {
      text += fmt::format("  loan {}\n", dump(*loan));
    }
    for (std::size_t index = 0; index < node.cards.size(); ++index) {
      const CardAccount& card = node.cards[index];
      text +=
          fmt::format("  card {} healthy={} cordoned={} share={} memory={} queues={} tenants={}\n",
                      node.spec->cards[index].name, card.healthy, card.cordoned, card.share.count,
                      card.memory.count, card.queues, card.tenants);
    }
  }
  for (const LinkKey& key : all_links()) {
    const LinkAccount& link = links_.at(key);
    text += fmt::format("link {}/{} rate={} healthy={} booked={} spare={} bookings={}\n", key.node,
                        key.name, link.rate.count, link.healthy, link.booked.count,
                        link.spare.count, link.bookings.size());
  }
  for (const BookingId id : sorted_keys(bookings_)) {
    const Booking& booking = bookings_.at(id);
    text += fmt::format("booking {} {} {} confirmed={} releasing={}\n", dump(*booking.job),
                        dump(booking.attempt), dump(booking.placement), booking.confirmed,
                        booking.releasing);
    text += fmt::format(
        "  burst_room={} bursty={} stuck={} role={} in_doubt={} copy={} next_move={} aborts={} "
        "failed_targets={} other_leg={} futile_moves={} migratable={}\n",
        booking.burst_room.count, booking.bursty, booking.stuck, static_cast<int>(booking.role),
        booking.in_doubt, booking.copy.count, dump(booking.next_move), booking.aborts,
        fmt::join(booking.failed_targets, ","), booking.other_leg, booking.futile_moves,
        booking.migratable);
    text += fmt::format("  since={} overdue={}\n", dump(booking.since), booking.overdue);
    if (booking.sheltered) {
      text += fmt::format("  sheltered={}\n", dump(*booking.sheltered));
    }
    if (booking.throttle < 100) {
      text += fmt::format("  throttle={} at={}\n", booking.throttle, dump(booking.throttled_at));
    }
  }
  for (const auto& [job, room] : holds_.all()) {
    text += fmt::format("hold {} {}\n", dump(*room.job), dump(room.hold));
  }
  for (const PricedShape& entry : prices_->shapes) {
    text += fmt::format("price cards={} cpu={} arrivals={} price={}\n", entry.shape.cards.count,
                        entry.shape.host.cpu.count, entry.arrivals, entry.price);
  }
  return text +
         fmt::format("priced seen={} booked_since={}\n", prices_->seen, booked_since_prices());
}

}  // namespace weir
