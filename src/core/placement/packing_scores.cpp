#include "core/placement/packing_scores.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/portable_math.hpp"
#include "core/packing/fragmentation.hpp"
#include "core/packing/shape.hpp"
#include "core/packing/worth.hpp"

namespace weir {
namespace {

/// The first that takes a share, which stands for the task's host resources too.
const CardAsk* leading_ask(const Request& request) {
  const auto ask =
      std::ranges::find_if(request.asks, [](const CardAsk& one) { return one.share.count > 0; });
  return ask != request.asks.end() ? &*ask : nullptr;
}

/// Rates each card by `rate(bite)`, and cards in one state once.
template <typename Rate>
void rate_bites(const Request& request, const NodeView& node, const CardAsk& ask,
                std::span<RatedCard> cards, Rate rate) {
  Bite bite;
  if (&ask == leading_ask(request)) {
    bite.host = host_amounts(request.demand.resources);
  }
  std::optional<std::pair<std::size_t, Milli>> last;
  double rating = 0;
  for (RatedCard& card : cards) {
    bite.bank = node.profile.cards[card.card].bank;
    const Milli left = node.state.cards[card.card].share_left();
    if (const std::pair state{bite.bank, left}; std::exchange(last, state) != state) {
      bite.whole = left == whole_card ? std::min(ask.count, node.room.banks[bite.bank].whole) : 0;
      bite.from = left == whole_card ? Milli{} : left;
      bite.left = left - ask.share;
      rating = rate(bite);
    }
    card.rating += rating;
  }
}

/// In cards.
std::size_t widest_shape(const PriceList& prices) {
  Milli widest = whole_card;
  for (const PricedShape& entry : prices.shapes) {
    widest = std::max(widest, entry.shape.cards);
  }
  return static_cast<std::size_t>(widest.count / whole_card.count);
}

/// The place where the least worth is destroyed. Wasting a card costs 1.
class WorthScore final : public Score {
 public:
  explicit WorthScore(std::shared_ptr<const PriceList> prices)
      : per_card_(prices->per_card),
        turnover_(prices->turnover),
        widest_(widest_shape(*prices)),
        worth_(std::move(prices)) {}

  [[nodiscard]] std::string_view name() const override { return "packing"; }

  [[nodiscard]] double rate_node(const Request& request, const NodeView& node) const override {
    if (leading_ask(request) != nullptr) {
      return 0;
    }
    const Room& room = node.room;
    const Worth::Appraisal appraisal(worth_, room);
    const HostAmounts taken = host_amounts(request.demand.resources);
    const double kept = appraisal.after({taken});
    // The push to fill a node must not outweigh what a small task would destroy there.
    const double push = spare_cpu_weight * std::min(2.0 * in_units(taken, per_card_).cpu, 1.0);
    const double cost = room.banks.empty() ? cardless_weight * emptiness(room, 1)
                                           : emptiness(room, std::max(push, free_cpu_weight));
    return (kept - appraisal.now() - cost) / card_worth;
  }

  void rate_cards(const Request& request, const NodeView& node, const CardAsk& ask,
                  std::span<RatedCard> cards) const override {
    if (!ask.share) {
      Score::rate_cards(request, node, ask, cards);
      return;
    }
    const Room& room = node.room;
    const Worth::Appraisal appraisal(worth_, room);
    const double before = appraisal.now() + emptiness(room, free_cpu_weight);
    rate_bites(request, node, ask, cards, [&](const Bite& bite) {
      const double leftover = leftover_weight * bite.left.real() / whole_card.real();
      return (appraisal.after(bite) - before - leftover) / card_worth;
    });
  }

  /// Memory and queues have no tables: the fullest card wins.
  [[nodiscard]] double rate_card(const CardAsk& ask, const CardView& card) const override {
    return -card_leftover(ask, card) / 2;
  }

 private:
  // Between places that destroy about as much, the fuller node and card win.
  static constexpr double free_card_weight = 0.01;
  static constexpr double leftover_weight = 0.01;
  static constexpr double free_cpu_weight = 0.036;
  /// Tasks with no card have no worth to claim CPU by, so they are packed harder.
  static constexpr double spare_cpu_weight = 1.2;
  /// A node with no card spoils nothing, and comes first for them.
  static constexpr double cardless_weight = 1e-6;
  /// Where tasks end, a large node can come free again for a large task. So small nodes go first.
  static constexpr double size_weight = 1;
  static constexpr double turning_card_weight = 0.3;

  [[nodiscard]] double emptiness(const Room& room, double cpu_weight) const {
    Milli cards;
    std::size_t size = 0;
    for (const Bank& bank : room.banks) {
      cards += bank.free();
      size += bank.cards;
    }
    return ((free_card_weight + (turnover_ * turning_card_weight)) * cards.real() /
            whole_card.real()) +
           (turnover_ * size_weight * static_cast<double>(std::min(size, widest_))) +
           (cpu_weight * in_units(room.host, per_card_).cpu);
  }

  HostAmounts per_card_;
  double turnover_;
  std::size_t widest_;
  Worth worth_;
};

/// The place where fragmentation grows the least. The authors' plug-in turns that into a whole
/// number from 0 to 100, and its published results depend on the ties that this makes.
class FragmentationScore final : public Score {
 public:
  explicit FragmentationScore(std::shared_ptr<const PriceList> typical)
      : typical_(std::move(typical)) {}

  [[nodiscard]] std::string_view name() const override { return "fgd"; }

  [[nodiscard]] double rate_node(const Request& request, const NodeView& node) const override {
    if (leading_ask(request) != nullptr) {
      return 0;
    }
    const Room& room = node.room;
    return rate(fragmentation(*typical_, room, {}), room, {host_amounts(request.demand.resources)});
  }

  void rate_cards(const Request& request, const NodeView& node, const CardAsk& ask,
                  std::span<RatedCard> cards) const override {
    if (ask.share) {
      const Room& room = node.room;
      const double before = fragmentation(*typical_, room, {});
      rate_bites(request, node, ask, cards,
                 [&](const Bite& bite) { return rate(before, room, bite); });
    }
  }

 private:
  [[nodiscard]] double rate(double before, const Room& room, const Bite& bite) const {
    return std::floor(100 / (1 + portable::exp(fragmentation(*typical_, room, bite) - before)));
  }

  std::shared_ptr<const PriceList> typical_;
};

}  // namespace

std::unique_ptr<const Score> make_worth_score(std::shared_ptr<const PriceList> prices) {
  return std::make_unique<WorthScore>(std::move(prices));
}

std::unique_ptr<const Score> make_fragmentation_score(std::shared_ptr<const PriceList> typical) {
  return std::make_unique<FragmentationScore>(std::move(typical));
}

}  // namespace weir
