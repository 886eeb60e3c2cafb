#include "core/forecast/margin.hpp"

#include <algorithm>

namespace weir::forecasting {
namespace {

constexpr double wanted_coverage = 0.95;
constexpr double correction_step = 0.01;
/// A long idle spell has no misses, and must not leave the bound low for long after it.
constexpr double least_correction = -0.05;
constexpr double most_correction = 0.2;
/// The largest errors are passed over, so that a spike does not become the margin.
constexpr double highest_quantile = 0.99;
/// Beyond that quantile, each further 0.01 widens the margin by a tenth.
constexpr double widening = 10;

}  // namespace

void Margin::learn(double error, bool missed) {
  errors_.push(error);
  correction_ += correction_step * (missed ? wanted_coverage : wanted_coverage - 1);
  correction_ = std::clamp(correction_, least_correction, most_correction);
  const double wanted = wanted_coverage + correction_;
  const double quantile = std::min(wanted, highest_quantile);
  value_ = std::max(errors_.quantile(quantile), 0.0) * (1 + (widening * (wanted - quantile)));
}

}  // namespace weir::forecasting
