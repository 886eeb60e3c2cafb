// Estimates one link's condition from its samples.
#pragma once

#include <optional>

#include "core/channel/capacity.hpp"
#include "core/channel/gauge.hpp"
#include "core/model/event.hpp"

namespace weir {

/// What the cluster knows of a link at the moment of one sample.
struct LinkBackground {
  BitsPerSecond rate;
  BitsPerSecond own;  // Weir's traffic.
};

class LinkEstimator {
 public:
  struct Changes {
    bool reading = false;
    bool health = false;
  };

  Changes observe(WallTime at, const LinkSample& sample, LinkBackground background,
                  const ChannelPolicy& policy);

  [[nodiscard]] LinkReading reading() const;
  [[nodiscard]] bool healthy() const { return health_.healthy(); }

 private:
  double discount(double delay, BitsPerSecond used, LinkBackground background);

  Gauge foreign_;
  Gauge loss_;
  Gauge delay_;       // Microseconds.
  Gauge base_delay_;  // Microseconds.
  HealthLatch health_;
  /// The least delay seen while Weir sent next to nothing: distance, which no load explains.
  std::optional<double> quiet_delay_;
};

}  // namespace weir
