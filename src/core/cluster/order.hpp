// A job's waiting tasks as they are put to a cluster, and what comes of it.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/cluster/losses.hpp"
#include "core/cluster/survey.hpp"
#include "core/sharing/victims.hpp"

namespace weir {

struct Order {
  std::shared_ptr<const JobSpec> job;
  std::vector<AttemptId> attempts;
  std::int32_t together = 1;  // Place none unless at least this many fit.
  std::vector<std::string> avoid;
  std::string cluster;  // Where set, any other has no place for it.
  /// For each attempt the only node that will do, or "" for any. Empty if none has one.
  std::vector<std::string> homes;
  /// The homes of all its tasks, if they must keep together and none has a place.
  std::vector<std::string> anchors;
  std::size_t most = std::numeric_limits<std::size_t>::max();  // How many its pools admit.
  /// Set where there are holds that it might pass. Owned by the fleet, which waits for the answer.
  std::shared_ptr<const Rights> rights;
  bool plans = false;      // If it misses, the orders after it have to wait for its plan.
  bool tentative = false;  // It is a bid for room to hold, and wants to hear the places.
  bool deferred = false;   // Its job has waited for a better hour.

  // For a plan.
  Duration waited{};
  bool evicts = false;        // Otherwise it takes only room that is being released anyway.
  bool just_refused = false;  // Then it evicts nobody on the nodes in `avoid`.
  bool replaces = false;  // An upgrade has released its tasks, and their room is to stay its own.

  [[nodiscard]] const std::string& home_of(std::size_t attempt) const {
    static const std::string anywhere;
    return homes.empty() ? anywhere : homes[attempt];
  }
};

struct OrderResult {
  std::optional<Effect> repriced;  // It came before the places, also those of a bid.
  std::vector<Effect> placed;
  std::optional<Bid> bid;         // Where enough tasks have places.
  std::optional<Miss> miss;       // Why the next attempt found none.
  bool personal = false;          // Another job of its class might not have missed.
  std::vector<Placement> places;  // Of a tentative order.
  bool crowded = false;           // It has missed only for the room that deferred jobs hold.
};

/// A way to make room for an order. Nothing is done until the fleet takes it up.
struct Proposal {
  Hold hold;
  std::vector<Loss> evictions;  // Of a hold that is `evicting`.
  Cost cost{};
  bool by_share = false;      // Against each victim, that is its only ground.
  std::vector<Effect> moves;  // Of a hold that is `moving`: the PRECOPY of each.
};

}  // namespace weir
