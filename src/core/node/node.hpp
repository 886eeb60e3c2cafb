// The state of a node actor: estimates of its own links and its host, and which cards to wake.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/channel/link_estimator.hpp"
#include "core/model/effect.hpp"
#include "core/node/card.hpp"

namespace weir {

struct HostUse {
  Milli cpu;
  Bytes memory;

  bool operator==(const HostUse&) const = default;

  WEIR_FIELDS(cpu, memory)
};

/// A sample, with Weir's own use at the time that it was measured.
struct NodeObservation {
  const Sample* sample = nullptr;  // Owned by the tick.
  WallTime at;
  std::vector<BitsPerSecond> own_traffic;  // For each of the sample's links.
  HostUse own_host;
};

/// What became dirty. Links and cards go by their index in the node's description.
struct NodeReport {
  std::vector<std::pair<std::size_t, LinkReading>> links;
  std::vector<std::pair<std::size_t, LinkOutlook>> outlooks;
  std::vector<std::pair<std::size_t, double>> card_utilization;
  std::optional<HostUse> foreign;
  std::vector<HealthSet> health;

  [[nodiscard]] bool has_readings() const {
    return !links.empty() || !outlooks.empty() || !card_utilization.empty() || foreign;
  }
};

struct CardWork {
  std::size_t card = 0;
  absl::InlinedVector<CardObservation, 4> observations;
};

class Node {
 public:
  /// Returns, for each card of `spec`, its index in the last description; none for a new card.
  std::vector<std::optional<std::size_t>> describe(std::shared_ptr<const NodeSpec> spec);

  /// Takes in the links and the host. Returns the cards that have to be woken, in their order.
  std::vector<CardWork> observe(const std::vector<NodeObservation>& observations,
                                const ChannelPolicy& policy);
  void absorb(std::size_t card, const CardReport& report);
  [[nodiscard]] const NodeSpec& spec() const { return *spec_; }
  NodeReport take_report() { return std::exchange(report_, {}); }

  WEIR_FIELDS(spec_, links_, cards_, foreign_cpu_, foreign_memory_, health_)

 private:
  /// The last value of one field of a card, so that a repeat of it need not wake the card.
  template <typename Value>
  struct Last {
    std::optional<Value> value;
    WallTime at = WallTime::min();
    bool withheld = false;  // The card has not been told of the repeat at `at`.

    WEIR_FIELDS(value, at, withheld)
  };
  struct CardMemo {
    Last<double> utilization;
    Last<bool> healthy;
    bool settled = true;

    WEIR_FIELDS(utilization, healthy, settled)
  };

  void observe_links(const NodeObservation& seen, const ChannelPolicy& policy);
  void observe_host(const NodeObservation& seen, const ChannelPolicy& policy);
  void observe_card(std::size_t card, const CardSample& sample, WallTime at,
                    std::vector<CardWork>& work);

  std::shared_ptr<const NodeSpec> spec_;
  std::vector<LinkEstimator> links_;
  std::vector<CardMemo> cards_;
  Gauge foreign_cpu_;
  Gauge foreign_memory_;
  HealthLatch health_;
  NodeReport report_;
};

}  // namespace weir
