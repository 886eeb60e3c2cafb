#include "core/packing/price_grid.hpp"

#include <algorithm>

#include "core/model/portable_math.hpp"

namespace weir {
namespace {

/// Step 0 is free. The other steps rise by one factor, from `lowest` to `highest` cards a unit.
float price_at(std::size_t step, std::size_t steps, double lowest, double highest) {
  if (step == 0) {
    return 0;
  }
  const double part = static_cast<double>(step - 1) / static_cast<double>(steps - 2);
  return static_cast<float>(card_worth * lowest *
                            portable::exp(part * portable::log(highest / lowest)));
}

std::array<PriceGrid, 2> make_grids() {
  const std::size_t fine = 16;
  const std::size_t coarse = lane_count / fine;
  const auto finely = [&](std::size_t lane) { return price_at(lane % fine, fine, 0.012, 3); };
  const auto coarsely = [&](std::size_t lane) {
    return price_at(lane / fine, coarse, 0.048, 0.768);
  };
  std::array<PriceGrid, 2> grids;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    grids[0].cpu[lane] = grids[1].bandwidth[lane] = finely(lane);
    grids[0].memory[lane] = grids[1].cpu[lane] = coarsely(lane);
  }
  return grids;
}

}  // namespace

HostUnits in_units(const HostAmounts& amounts, const HostAmounts& per_card) {
  const auto ratio = [](auto amount, auto unit) {
    constexpr double plenty = 1e4;  // Keeps a lane's sum where a float can still tell places apart.
    return static_cast<float>(unit ? std::clamp(amount.real() / unit.real(), 0.0, plenty) : 0);
  };
  return {ratio(amounts.cpu, per_card.cpu), ratio(amounts.memory, per_card.memory),
          ratio(amounts.bandwidth, per_card.bandwidth)};
}

const std::array<PriceGrid, 2>& price_grids() {
  static const std::array<PriceGrid, 2> grids = make_grids();
  return grids;
}

}  // namespace weir
