// An online ridge regression that aims at the least absolute error.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/model/fields.hpp"

namespace weir::forecasting {

inline constexpr std::size_t feature_count = 17;
using Features = std::array<double, feature_count>;

/// Features and targets have no unit, and are typically about 1 in size.
class Regression {
 public:
  void learn(const Features& features, double target);

  /// Zero until it has learnt.
  [[nodiscard]] double predict(const Features& features) const;

  WEIR_FIELDS(products_, moments_, weights_)

 private:
  void improve_weights();

  std::vector<double> products_;  // Of each pair of features: the lower triangle, by rows.
  Features moments_{};            // The products of each feature with the target.
  Features weights_{};
};

}  // namespace weir::forecasting
