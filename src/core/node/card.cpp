#include "core/node/card.hpp"

#include <algorithm>

namespace weir {

CardReport Card::observe(std::span<const CardObservation> observations,
                         const ChannelPolicy& policy) {
  CardReport report;
  for (const CardObservation& seen : observations) {
    if (seen.utilization) {
      sampled_ = true;
      if (utilization_.observe(seen.at, *seen.utilization, 1, policy)) {
        report.utilization = std::min(utilization_.expected(), 1.0);
      }
    }
    if (seen.healthy && health_.observe(seen.at, *seen.healthy)) {
      report.healthy = health_.healthy();
      report.failed |= !health_.healthy();
    }
  }
  report.settled = !sampled_ || utilization_.settled();
  return report;
}

}  // namespace weir
