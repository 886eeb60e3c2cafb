// Runs the filters and the scores over one node, and picks the cards and paths for a task.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <memory>
#include <variant>
#include <vector>

#include "core/placement/filters.hpp"
#include "core/placement/scores.hpp"

namespace weir {

/// The best that a node can do for a task.
struct Offer {
  /// The node's ratings, plus the mean of each kind's cards, plus that of the worst path.
  double utility = 0;
  absl::InlinedVector<std::size_t, 8> cards;  // In the order of the request's asks.
  absl::InlinedVector<std::size_t, 2> paths;  // Distinct.
};

using Evaluation = std::variant<Offer, Refusal>;

/// What one score adds to an offer's utility.
struct Rating {
  std::string_view score;
  double value = 0;
};

struct Plugins {
  std::vector<std::unique_ptr<const Filter>> filters;
  std::vector<std::unique_ptr<const Score>> scores;
  /// Between equal offers the oldest node wins or, with this, the first in a fixed scrambled order.
  bool scrambles_ties = false;
};

class Evaluator {
 public:
  explicit Evaluator(
      const Policy& policy,
      const std::shared_ptr<const PriceList>& prices = std::make_shared<const PriceList>(),
      const Rates& rates = {});
  Evaluator(Plugins plugins, double overhead);

  [[nodiscard]] Evaluation evaluate(const Request& request, const NodeView& node) const;
  /// The parts of the node's offer; none if it is refused.
  [[nodiscard]] std::vector<Rating> ratings(const Request& request, const NodeView& node) const;
  [[nodiscard]] PathCondition assess(const Request& request, const NodeView& node,
                                     std::size_t path) const;
  [[nodiscard]] const Plugins& plugins() const { return plugins_; }

 private:
  Plugins plugins_;
  double overhead_;
};

}  // namespace weir
