// The engine's whole state between two ticks, as plain values.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/cluster/image.hpp"
#include "core/fleet/ledger.hpp"
#include "core/fleet/recency.hpp"
#include "core/job/ledger.hpp"
#include "core/packing/mix.hpp"
#include "core/reconciliation/watch.hpp"

namespace weir {

/// The queue, the timers and the capacity matrix are not in it: they follow from what is.
template <template <typename> typename Held>
struct FleetParts {
  std::uint64_t tick = 0;
  std::uint64_t epoch = 0;
  Moment now;
  Policy policy;
  Held<FleetLedger> ledger;
  Held<Recency> recency;
  std::map<JobId, Held<JobLedger>> jobs;
  std::map<std::string, ClusterParts<Held>> clusters;
  Held<Watch> watch;
  Held<Mix> mix;

  WEIR_FIELDS(tick, epoch, now, policy, ledger, recency, jobs, clusters, watch, mix)
};

struct Image : FleetParts<Owned> {};

/// Valid while the engine is at rest.
struct ImageView : FleetParts<Viewed> {
  [[nodiscard]] Image copy() const;
};

}  // namespace weir
