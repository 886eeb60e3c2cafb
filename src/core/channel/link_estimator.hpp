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

struct LinkLevel {
  BitsPerSecond used;  // Weir's traffic included.
  BitsPerSecond foreign;
  Duration delay{};
  double loss = 0;

  WEIR_FIELDS(used, foreign, delay, loss)
};

/// What running tasks are judged by. Unlike a LinkReading, it holds no unconfirmed jump.
struct LinkOutlook {
  LinkLevel now;
  LinkLevel soon;    // At the end of the lookahead; no better than now.
  Duration floor{};  // The delay that no load explains.
  WallTime measured;
  /// Weir's traffic then. A copy that began in the same tick was not yet part of it.
  std::optional<BitsPerSecond> own;

  WEIR_FIELDS(now, soon, floor, measured, own)
};

class LinkEstimator {
 public:
  struct Changes {
    bool reading = false;
    bool outlook = false;
    bool health = false;
  };

  Changes observe(WallTime at, const LinkSample& sample, LinkBackground background,
                  const ChannelPolicy& policy);

  [[nodiscard]] LinkReading reading() const;
  [[nodiscard]] const LinkOutlook& outlook() const { return outlook_; }
  [[nodiscard]] bool healthy() const { return health_.healthy(); }

  WEIR_FIELDS(used_, foreign_, queue_, loss_, delay_, base_delay_, health_, queue_growth_,
              reports_delay_, outlook_, quiet_delay_)

 private:
  double discount(double delay, BitsPerSecond used, LinkBackground background);

  bool update_outlook(WallTime at, LinkBackground background, const ChannelPolicy& policy);

  Gauge used_;
  Gauge foreign_;
  Gauge queue_;  // Bits.
  Gauge loss_;
  Gauge delay_;       // Microseconds.
  Gauge base_delay_;  // Microseconds.
  HealthLatch health_;
  /// A queue that grows is traffic that is offered and not yet carried.
  double queue_growth_ = 0;  // Bits a second.
  bool reports_delay_ = false;
  LinkOutlook outlook_;
  /// The least delay seen while Weir sent next to nothing: distance, which no load explains.
  std::optional<double> quiet_delay_;
};

}  // namespace weir
