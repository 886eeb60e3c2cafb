// The state of a card actor: its smoothed utilisation and its health.
#pragma once

#include <optional>
#include <span>

#include "core/channel/gauge.hpp"

namespace weir {

struct CardObservation {
  WallTime at;
  std::optional<double> utilization;
  std::optional<bool> healthy;
};

struct CardReport {
  std::optional<double> utilization;  // Where it moved past the threshold.
  /// A failure counts even if a later sample of the same tick is healthy again.
  bool failed = false;
  std::optional<bool> healthy;  // Where it changed.
  bool settled = true;
};

class Card {
 public:
  CardReport observe(std::span<const CardObservation> observations, const ChannelPolicy& policy);

  WEIR_FIELDS(utilization_, health_, sampled_)

 private:
  Gauge utilization_;
  HealthLatch health_;
  bool sampled_ = false;
};

}  // namespace weir
