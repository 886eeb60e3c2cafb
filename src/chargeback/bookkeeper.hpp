// Follows a journal's effects, and tells a meter what is booked and what is reserved.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <set>
#include <vector>

#include "chargeback/capacity.hpp"
#include "chargeback/meter.hpp"
#include "core/model/tick.hpp"

namespace weir::chargeback {

class Bookkeeper {
 public:
  /// `image` is the state before the first tick, or null. The meter must outlive the bookkeeper.
  Bookkeeper(Meter& meter, const Image* image);

  /// Takes every tick, in order.
  void take(const Tick& tick, const std::vector<Effect>& effects);

 private:
  /// An attempt counts once, from its first leg's booking to the end of its last.
  struct Booked {
    std::shared_ptr<const JobSpec> job;  // As it was placed.
    std::set<std::int32_t> legs;
  };

  void apply(const Effect& effect);
  void book(const std::shared_ptr<const JobSpec>& job, AttemptId leg);
  void free(const JobKey& job, AttemptId leg);

  Meter& meter_;
  absl::flat_hash_map<JobKey, std::shared_ptr<const JobSpec>> jobs_;
  absl::flat_hash_map<std::pair<JobKey, AttemptId>, Booked> booked_;  // By the first leg.
  Capacity capacity_;
  PoolTree pools_;
  Amounts fleet_;  // As the meter last heard.
};

}  // namespace weir::chargeback
