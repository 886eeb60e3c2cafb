// The interface behind which scores plug in, and the scores of each placement policy.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/placement/node_view.hpp"
#include "core/placement/request.hpp"

namespace weir {

/// A score overrides the ratings that concern it; higher is better. It sees only what passed the
/// filters. Ratings are cached in the matrix, so they may depend on nothing but the arguments.
class Score {
 public:
  virtual ~Score() = default;

  /// As `weir explain` shows it. A literal.
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual double rate_node(const Request& /*request*/,
                                         const NodeView& /*node*/) const {
    return 0;
  }
  [[nodiscard]] virtual double rate_card(const CardAsk& /*ask*/, const CardView& /*card*/) const {
    return 0;
  }
  [[nodiscard]] virtual double rate_path(const PathCondition& /*path*/) const { return 0; }
};

/// `policy` is one of `placement_policies`; throws std::invalid_argument for any other.
std::vector<std::unique_ptr<const Score>> make_scores(std::string_view policy);

}  // namespace weir
