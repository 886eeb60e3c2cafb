#include "core/forecast/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::forecasting {
namespace {

/// It remembers about 1,000 examples.
constexpr double example_retention = 0.999;
/// Holds the weights near zero until some tens of examples agree.
constexpr double ridge_penalty = 30;
/// Smaller errors count by their square, so that a lucky hit has no huge weight.
constexpr double small_error = 0.3;
constexpr double largest_target = 100;

constexpr std::size_t row_start(std::size_t row) {
  return row * (row + 1) / 2;
}

}  // namespace

void Regression::learn(const Features& features, double target) {
  target = std::clamp(target, -largest_target, largest_target);
  // A squared error that is weighed by the inverse of its size is an absolute error.
  const double weight = 1 / std::max(std::abs(target - predict(features)), small_error);
  products_.resize(row_start(feature_count));
  for (std::size_t row = 0; row < feature_count; ++row) {
    const double weighted = weight * features[row];
    moments_[row] = (example_retention * moments_[row]) + (weighted * target);
    for (std::size_t column = 0; column <= row; ++column) {
      double& product = products_[row_start(row) + column];
      product = (example_retention * product) + (weighted * features[column]);
    }
  }
  improve_weights();
}

double Regression::predict(const Features& features) const {
  return std::inner_product(features.begin(), features.end(), weights_.begin(), 0.0);
}

/// One Gauss-Seidel sweep. An example moves the solution so little that this keeps up with it.
void Regression::improve_weights() {
  for (std::size_t row = 0; row < feature_count; ++row) {
    double unexplained = moments_[row];
    for (std::size_t column = 0; column < row; ++column) {
      unexplained -= products_[row_start(row) + column] * weights_[column];
    }
    for (std::size_t column = row + 1; column < feature_count; ++column) {
      unexplained -= products_[row_start(column) + row] * weights_[column];
    }
    weights_[row] = unexplained / (products_[row_start(row) + row] + ridge_penalty);
  }
}

}  // namespace weir::forecasting
