// The interface behind which scores plug in, and the scores of each placement policy.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/prices.hpp"
#include "core/placement/node_view.hpp"
#include "core/placement/request.hpp"

namespace weir {

/// A card that passed the filters, with the path by which the task would reach it.
struct RatedCard {
  std::size_t card = 0;
  double rating = 0;
  std::optional<std::size_t> path;
  double path_rating = 0;
};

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
  /// Adds to each card's rating: by default, that of `rate_card`. Override it to see the node too.
  virtual void rate_cards(const Request& request, const NodeView& node, const CardAsk& ask,
                          std::span<RatedCard> cards) const;
  [[nodiscard]] virtual double rate_path(const PathCondition& /*path*/) const { return 0; }
};

/// The part of a card that stays free, in whichever of its resources the task asks for.
double card_leftover(const CardAsk& ask, const CardView& card);

/// `policy` is one of `placement_policies`; throws std::invalid_argument for any other.
std::vector<std::unique_ptr<const Score>> make_scores(
    std::string_view policy, const std::shared_ptr<const PriceList>& prices);

}  // namespace weir
