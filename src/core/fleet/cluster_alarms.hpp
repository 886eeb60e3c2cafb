// When each cluster wants to be woken for one kind of work.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include "core/lending/lender.hpp"
#include "core/model/tick.hpp"

namespace weir {

/// None counts as never.
std::optional<EngineTime> earlier_of(std::optional<EngineTime> one,
                                     std::optional<EngineTime> other);

class ClusterAlarms {
 public:
  void set(const std::string& cluster, const ClusterAlarm& alarm);
  [[nodiscard]] std::set<std::string> due(const Moment& now) const;
  /// Brings `wakeup` forward to the first of them.
  void add_to(Wakeup& wakeup, const Moment& now) const;

 private:
  std::map<std::string, ClusterAlarm> alarms_;  // Of the clusters that have one.
};

}  // namespace weir
