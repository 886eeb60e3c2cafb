#include "core/objectives/burden.hpp"

#include <fmt/format.h>
#include <vector>
#include "core/model/lookup.hpp"

namespace weir {

Footprint& Footprint::operator+=(const Footprint& other) {
  kilowatts += other.kilowatts;
  cards += other.cards;
  cores += other.cores;
  return *this;
}

Footprint footprint_of_cores(const ObjectivesPolicy& policy, Milli cpu) {
  const double cores = cpu.real() / 1000;
  return {.kilowatts = cores * policy.core_watts / 1000, .cores = cores};
}

Footprint footprint_of_card(const ObjectivesPolicy& policy, const std::string& model, Milli share) {
  const double* watts = lookup(policy.model_watts, model);
  const double cards = share.real() / whole_card.real();
  return {.kilowatts = cards * (watts != nullptr ? *watts : policy.card_watts) / 1000,
          .cards = cards};
}

Burden hourly_burden(const Footprint& footprint, const Rates& rates) {
  const auto rate = [&](Rate which) { return rates.at(static_cast<std::size_t>(which)); };
  return {.cost = (footprint.kilowatts * rate(Rate::energy_price)) +
                  (footprint.cards * rate(Rate::card_price)) +
                  (footprint.cores * rate(Rate::core_price)),
          .energy = footprint.kilowatts,
          .carbon = footprint.kilowatts * rate(Rate::carbon) / 1000};
}

std::string describe_burden(const Burden& burden, const ObjectivesPolicy& policy) {
  std::vector<std::string> parts;
  if (policy.cost > 0) {
    parts.push_back(fmt::format("a cost of {:.2f}", burden.cost));
  }
  if (policy.energy > 0) {
    parts.push_back(fmt::format("{:.2f} kWh", burden.energy));
  }
  if (policy.carbon > 0) {
    parts.push_back(fmt::format("{:.0f} g of CO2", burden.carbon * 1000));
  }
  return fmt::to_string(fmt::join(parts, " and "));
}

}  // namespace weir
