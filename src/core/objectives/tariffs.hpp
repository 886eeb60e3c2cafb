// The fleet's record of each cluster's prices and carbon intensity.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "core/forecast/day_profile.hpp"
#include "core/model/effect.hpp"

namespace weir {

class Tariffs {
 public:
  void apply(const TariffSet& set);

  [[nodiscard]] std::size_t clusters() const { return profiles_.size(); }
  [[nodiscard]] bool knows(const std::string& cluster) const { return profiles_.contains(cluster); }
  /// Null before the first tariff.
  [[nodiscard]] const std::shared_ptr<const RateBook>& book() const;
  /// For so many quarters of an hour, from that of `now`.
  [[nodiscard]] std::vector<Rates> expected(const std::string& cluster, WallTime now,
                                            std::size_t quarters) const;
  [[nodiscard]] std::string describe() const;

  WEIR_FIELDS(profiles_)

 private:
  std::map<std::string, std::array<std::optional<DayProfile>, rate_names.size()>> profiles_;
  mutable std::shared_ptr<const RateBook> book_;  // Made when it is first asked for.
};

}  // namespace weir
