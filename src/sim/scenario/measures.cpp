#include "sim/scenario/measures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::scenario {
namespace {

constexpr double shortest_delay = 1e-6;
constexpr double bins_per_e_fold = 100;

}  // namespace

void DelayHistogram::add(double delay, double bits) {
  const auto bin = static_cast<std::size_t>(
      bins_per_e_fold * std::log(std::max(delay, shortest_delay) / shortest_delay));
  bins_.resize(std::max(bins_.size(), bin + 1));
  bins_[bin] += bits;
}

double DelayHistogram::quantile(double part) const {
  const double wanted = part * std::accumulate(bins_.begin(), bins_.end(), 0.0);
  double seen = 0;
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    seen += bins_[bin];
    if (seen >= wanted && seen > 0) {
      return shortest_delay * std::exp((static_cast<double>(bin) + 0.5) / bins_per_e_fold);
    }
  }
  return 0;
}

Totals& Totals::operator+=(const Totals& other) {
  for (const auto member :
       {&Totals::offered, &Totals::carried, &Totals::lost, &Totals::unserved, &Totals::useful,
        &Totals::running, &Totals::violating, &Totals::waiting, &Totals::overdue}) {
    this->*member += other.*member;
  }
  return *this;
}

}  // namespace weir::scenario
