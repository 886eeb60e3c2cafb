#include "core/forecast/vote.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/portable_math.hpp"

namespace weir::forecasting {
namespace {

/// It remembers about 200 outcomes.
constexpr double loss_retention = 0.995;
/// The most that one outcome adds to a loss.
constexpr double largest_loss = 10;
/// A weight falls by a factor of e with each such amount of loss.
constexpr double loss_per_fold = 5;
/// Gives the first method more weight than all the others together, while the losses are equal.
constexpr double head_start = 10;

}  // namespace

void Vote::learn(const Guesses& guesses, double outcome, double scale) {
  double unit = scale;
  for (const double guess : guesses) {
    unit = std::max(unit, std::abs(outcome - guess) / largest_loss);
  }
  if (unit == 0) {
    return;  // An idle spell says nothing of which method is better.
  }
  for (std::size_t method = 0; method < method_count; ++method) {
    losses_[method] =
        (loss_retention * losses_[method]) + (std::abs(outcome - guesses[method]) / unit);
  }
}

double Vote::choose(const Guesses& guesses) const {
  auto losses = losses_;
  losses.front() -= head_start;
  const double least = std::ranges::min(losses);
  std::array<double, method_count> weights{};
  double total = 0;
  for (std::size_t method = 0; method < method_count; ++method) {
    weights[method] = portable::exp((least - losses[method]) / loss_per_fold);
    total += weights[method];
  }

  double median = std::ranges::max(guesses);
  for (const double guess : guesses) {
    double at_or_below = 0;
    for (std::size_t method = 0; method < method_count; ++method) {
      at_or_below += guesses[method] <= guess ? weights[method] : 0;
    }
    if (at_or_below >= total / 2) {
      median = std::min(median, guess);
    }
  }
  return median;
}

}  // namespace weir::forecasting
