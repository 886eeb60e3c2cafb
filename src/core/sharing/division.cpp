#include "core/sharing/division.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace weir {
namespace {

struct Vessel {
  double level = 0;  // The amount per weight at which it is full.
  std::size_t index = 0;
  double weight = 0;
};

/// Raises `parts` towards each stake's `brim`, in proportion to `weigh`. Returns what is left.
template <typename Weigh>
double pour(double amount, std::span<const Stake> stakes, double Stake::* brim, Weigh weigh,
            std::vector<double>& parts) {
  if (amount <= 0) {
    return 0;
  }
  std::vector<Vessel> vessels;
  for (std::size_t index = 0; index < stakes.size(); ++index) {
    const double room = stakes[index].*brim - parts[index];
    if (const double weight = weigh(stakes[index]); room > 0 && weight > 0) {
      vessels.push_back({room / weight, index, weight});
    }
  }
  std::ranges::stable_sort(vessels, {}, &Vessel::level);
  // Summed from the end: subtracting a huge share from the total would lose the small ones.
  std::vector<double> weight_from(vessels.size() + 1);
  for (std::size_t place = vessels.size(); place-- > 0;) {
    weight_from[place] = weight_from[place + 1] + vessels[place].weight;
  }
  for (std::size_t place = 0; place < vessels.size(); ++place) {
    const Vessel& vessel = vessels[place];
    double& part = parts[vessel.index];
    const double raised = std::min(stakes[vessel.index].*brim,
                                   part + (amount * (vessel.weight / weight_from[place])));
    amount = std::max(amount - (raised - part), 0.0);
    part = raised;
  }
  return amount;
}

}  // namespace

std::vector<double> divide(double amount, std::span<const Stake> stakes) {
  std::vector<double> parts;
  parts.reserve(stakes.size());
  for (const Stake& stake : stakes) {
    parts.push_back(std::min(stake.demand, stake.reservation));
  }
  const double reserved = std::accumulate(parts.begin(), parts.end(), 0.0);
  if (reserved > amount) {
    std::ranges::for_each(parts, [&](double& part) { part *= amount / reserved; });
    return parts;
  }
  const auto by_share = [](const Stake& stake) { return stake.share; };
  const auto without_share = [](const Stake& stake) { return stake.share == 0 ? 1.0 : 0.0; };
  amount = pour(amount - reserved, stakes, &Stake::demand, by_share, parts);
  amount = pour(amount, stakes, &Stake::demand, without_share, parts);
  pour(amount, stakes, &Stake::limit, by_share, parts);
  return parts;
}

}  // namespace weir
