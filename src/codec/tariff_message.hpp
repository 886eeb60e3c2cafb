// A tariff to and from the two messages that hold one: the public event, and the journal's.
#pragma once

#include <optional>
#include "core/model/event.hpp"

namespace weir {

template <typename Message>
void write_tariff(const std::string& cluster, const Tariff& tariff, Message& out) {
  out.set_cluster(cluster);
  const auto& [carbon, energy_price, card_price, core_price] = tariff;
  if (carbon) {
    out.set_carbon(*carbon);
  }
  if (energy_price) {
    out.set_energy_price(*energy_price);
  }
  if (card_price) {
    out.set_card_price(*card_price);
  }
  if (core_price) {
    out.set_core_price(*core_price);
  }
}

template <typename Message>
Tariff tariff_in(const Message& in) {
  const auto rate = [](bool present, double value) {
    return present ? std::optional{value} : std::nullopt;
  };
  return {rate(in.has_carbon(), in.carbon()), rate(in.has_energy_price(), in.energy_price()),
          rate(in.has_card_price(), in.card_price()), rate(in.has_core_price(), in.core_price())};
}

}  // namespace weir
