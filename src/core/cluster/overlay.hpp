// What is taken of a node or a link once holds, and what a grant supposes, are counted in.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/cluster/ledger.hpp"

namespace weir {

/// Lies over the ledger for the length of one request, and is empty between them.
struct Overlay {
  std::map<LinkKey, BitsPerSecond> claimed;  // Bandwidth held for tasks in trouble.
  std::set<BookingId> absent;                // As if they had ended.
  std::set<JobKey> lifted;                   // As if these jobs had no hold.
};

struct NodeUse {
  HostResources host;
  std::vector<CardAccount> cards;
};

struct LinkUse {
  BitsPerSecond booked;
  BitsPerSecond spare;
  BitsPerSecond held;
};

// A hold takes only what the bookings that it awaits will not bring, so the rest stays open.
NodeUse use_of(const ClusterLedger& ledger, const Overlay& overlay, const NodeAccount& node);
LinkUse use_of(const ClusterLedger& ledger, const Overlay& overlay, const LinkKey& key);

}  // namespace weir
