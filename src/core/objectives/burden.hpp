// What running work costs, in money, energy and carbon.
#pragma once

#include <string>
#include "core/model/tariff.hpp"
#include "core/model/units.hpp"

namespace weir {

struct Footprint {
  double kilowatts = 0;
  double cards = 0;
  double cores = 0;
  Footprint& operator+=(const Footprint& other);
};

Footprint footprint_of_cores(const ObjectivesPolicy& policy, Milli cpu);
Footprint footprint_of_card(const ObjectivesPolicy& policy, const std::string& model, Milli share);

struct Burden {
  double cost = 0;
  double energy = 0;  // Kilowatt-hours.
  double carbon = 0;  // Kilograms of CO2.

  [[nodiscard]] Burden times(double hours) const {
    return {cost * hours, energy * hours, carbon * hours};
  }
  [[nodiscard]] double weighed(const ObjectivesPolicy& policy) const {
    return (policy.cost * cost) + (policy.energy * energy) + (policy.carbon * carbon);
  }
};

Burden hourly_burden(const Footprint& footprint, const Rates& rates);

/// The objectives that have a weight: "a cost of 3.20 and 410 g of CO2".
std::string describe_burden(const Burden& burden, const ObjectivesPolicy& policy);

}  // namespace weir
