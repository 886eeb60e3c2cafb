// The dirty marks of a cluster: what the matrix has yet to be told, and what has got roomier.
#pragma once

#include <set>
#include <string>

#include "core/cluster/ledger.hpp"

namespace weir {

struct Dirty {
  std::set<NodeId> nodes;
  std::set<std::string> shared_links;
  Reliefs reliefs;
  // Where a running task may have got into trouble.
  std::set<LinkKey> suspect_links;
  std::set<BookingId> suspect_bookings;

  void mark(const LinkKey& link) {
    if (link.node == LinkKey::shared) {
      shared_links.insert(link.name);
    } else {
      nodes.insert(link.node);
    }
  }

  void mark(const Booking& booking) {
    nodes.insert(booking.node);
    for (const LinkKey& link : booking.links) {
      mark(link);
    }
  }

  void mark_all(const ClusterLedger& ledger) {
    for (const NodeId node : ledger.all_nodes()) {
      nodes.insert(node);
    }
    for (const LinkKey& link : ledger.all_links()) {
      if (link.node == LinkKey::shared) {
        mark(link);
      }
    }
  }

  WEIR_FIELDS(suspect_links, suspect_bookings)
};

}  // namespace weir
