// The latest few numbers of a stream. Unlike an EWMA, it soon forgets even a huge one entirely.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "core/model/fields.hpp"

namespace weir::forecasting {

/// Every statistic is zero while it is empty, and goes by what there is while it has too few.
template <std::size_t Capacity>
class Latest {
 public:
  void push(double value) {
    if (values_.size() >= Capacity) {
      values_.erase(values_.begin());
    }
    values_.push_back(value);
  }

  /// Moves the newest number `part` of the way to `value`.
  void blend(double value, double part) {
    if (!values_.empty()) {
      values_.back() += part * (value - values_.back());
    }
  }

  void clear() { values_.clear(); }

  [[nodiscard]] std::size_t size() const { return newest(Capacity).size(); }

  [[nodiscard]] double before_newest(std::size_t steps) const {
    return values_.empty() ? 0 : newest(steps + 1).front();
  }

  /// Of the newest `count`, each taken as at most `cap`.
  [[nodiscard]] double mean(std::size_t count,
                            double cap = std::numeric_limits<double>::max()) const {
    const auto values = newest(count);
    double sum = 0;
    for (const double value : values) {
      sum += std::min(value, cap);
    }
    return values.empty() ? 0 : sum / static_cast<double>(values.size());
  }

  /// The one of the newest `count` that has `part` of them below it, for `part` from 0 to 1.
  [[nodiscard]] double quantile(double part, std::size_t count = Capacity) const {
    const auto values = newest(count);
    if (values.empty()) {
      return 0;
    }
    const auto below = static_cast<std::size_t>(part * static_cast<double>(values.size()));
    const std::size_t rank = std::min(below, values.size() - 1);
    std::array<double, Capacity> copy;
    const auto end = std::copy(values.begin(), values.end(), copy.begin());
    std::nth_element(copy.begin(), copy.begin() + rank, end);
    return copy[rank];
  }

  WEIR_FIELDS(values_)

 private:
  [[nodiscard]] std::span<const double> newest(std::size_t count) const {
    return std::span{values_}.last(std::min({count, values_.size(), Capacity}));
  }

  std::vector<double> values_;  // Oldest first.
};

}  // namespace weir::forecasting
