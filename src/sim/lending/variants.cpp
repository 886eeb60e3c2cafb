#include "sim/lending/variants.hpp"

namespace weir::lending {

std::vector<Variant> variants_of(const Study& study) {
  const Policy& policy = study.policy;
  std::vector<Variant> variants{{"weir", policy}};
  const auto with_leases = [&](std::string_view name, Sight sight, auto change) {
    for (Lease& lease : variants.emplace_back(Variant{name, policy, sight}).policy.leases) {
      change(lease);
    }
  };
  if (!policy.leases.empty()) {
    with_leases("no-lending", Sight::none, [](Lease& lease) { lease.max["gpu"] = 0; });
    with_leases("fixed-half", Sight::none, [](Lease& lease) {
      lease.max_percent["gpu"] = 50;
      lease.wait_for_readings = false;
    });
    with_leases("no-forecast", Sight::present, [](Lease& lease) { lease.forecast = false; });
    // With no headroom at all, an owner that fills its cards could not be told from one that wants
    // more.
    with_leases("foresight", Sight::perfect, [](Lease& lease) {
      lease.forecast = false;
      lease.headroom_percent = 0.1;
    });
  }
  if (!policy.overflow.empty()) {
    variants.emplace_back(Variant{"no-overflow", policy}).policy.overflow.clear();
  }
  if (policy.objectives.cost + policy.objectives.energy + policy.objectives.carbon > 0) {
    variants.emplace_back(Variant{"at-once", policy}).policy.objectives.max_deferred = 0;
  }
  return variants;
}

}  // namespace weir::lending
