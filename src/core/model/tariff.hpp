// What running work costs in each cluster, and how much that counts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include "core/model/fields.hpp"
#include "core/model/units.hpp"

namespace weir {

enum class Rate : std::uint8_t {
  carbon,        // Grams of CO2 for a kilowatt-hour.
  energy_price,  // Of a kilowatt-hour.
  card_price,    // Of an accelerator for an hour.
  core_price     // Of a core for an hour.
};
inline constexpr auto rate_names =
    std::to_array<std::string_view>({"carbon", "energy_price", "card_price", "core_price"});

/// Indexed by Rate. A price may be negative.
using Tariff = std::array<std::optional<double>, rate_names.size()>;
using Rates = std::array<double, rate_names.size()>;

/// The rates in force. One that a cluster has never had counts as the highest of the others.
struct RateBook {
  std::map<std::string, Rates> by_cluster;
  Rates highest{};

  [[nodiscard]] const Rates& of(const std::string& cluster) const {
    const auto found = by_cluster.find(cluster);
    return found != by_cluster.end() ? found->second : highest;
  }
};

struct ObjectivesPolicy {
  // What one task takes off a place's score, for each unit an hour: of money, of kilowatt-hours and
  // of kilograms of CO2.
  double cost = 0;
  double energy = 0;
  double carbon = 0;
  double card_watts = 300;
  double core_watts = 5;
  std::map<std::string, double> model_watts;  // In place of `card_watts`.
  Duration margin =
      std::chrono::minutes{5};       // A job that waits plans to end so long before its deadline.
  std::int64_t max_deferred = 1000;  // Jobs that wait for a better hour at once.
  bool operator==(const ObjectivesPolicy&) const = default;
};

}  // namespace weir
