#include "core/placement/scores.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/placement/packing_scores.hpp"

namespace weir {
namespace {

// The node against which leftovers are measured. It is fixed, not the fleet's largest, so that
// scores compare across clusters and a new node dirties no other's cells.
constexpr double reference_cores = 128;
constexpr double reference_cards = 8;

double units(Milli amount) {
  return amount.real() / 1000;
}

double fraction(double part, double whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

/// A node's resources once the task is on it.
struct Leftover {
  Leftover(const Request& request, const NodeView& node) {
    const Resources& wanted = request.demand.resources;
    cpu = node.state.free.cpu - wanted.host.cpu;
    memory = node.state.free.memory - wanted.host.memory;
    for (std::size_t index = 0; index < node.state.cards.size(); ++index) {
      if (node.profile.cards[index].kind != CardKind::nic && node.state.cards[index].healthy) {
        cards += node.state.cards[index].free_share;
        all_cards += whole_card;
      }
    }
    for (const Milli amount : wanted.accelerators) {
      cards -= amount;
    }
  }

  Milli cpu;
  Bytes memory;
  Milli cards;
  Milli all_cards;
};

/// Choosing among a node's cards must not outweigh the choice of node.
constexpr double card_tie_break = 1e-6;

/// The node with the fewest cores and cards left over, and on it the fullest card.
class BestFit final : public Score {
 public:
  [[nodiscard]] std::string_view name() const override { return "best-fit"; }
  [[nodiscard]] double rate_node(const Request& request, const NodeView& node) const override {
    const Leftover left(request, node);
    return -(units(left.cpu) / reference_cores + units(left.cards) / reference_cards) / 2;
  }
  [[nodiscard]] double rate_card(const CardAsk& ask, const CardView& card) const override {
    return -card_tie_break * card_leftover(ask, card);
  }
};

/// The node with the largest part of its resources left over, and on it the emptiest card.
class LeastAllocated final : public Score {
 public:
  [[nodiscard]] std::string_view name() const override { return "least-allocated"; }
  [[nodiscard]] double rate_node(const Request& request, const NodeView& node) const override {
    const Leftover left(request, node);
    const HostResources& total = node.profile.total;
    double sum = 0;
    int resources = 0;
    for (const auto& [part, whole] : {std::pair{left.cpu.real(), total.cpu.real()},
                                      std::pair{left.memory.real(), total.memory.real()},
                                      std::pair{left.cards.real(), left.all_cards.real()}}) {
      sum += fraction(part, whole);
      resources += whole > 0 ? 1 : 0;
    }
    return sum / std::max(resources, 1);
  }
  [[nodiscard]] double rate_card(const CardAsk& ask, const CardView& card) const override {
    return card_tie_break * card_leftover(ask, card);
  }
};

/// Packs tightly, but not so that cards are left without the CPU or memory to run anything.
class Fit final : public Score {
 public:
  [[nodiscard]] std::string_view name() const override { return "fit"; }
  [[nodiscard]] double rate_node(const Request& request, const NodeView& node) const override {
    const Leftover left(request, node);
    const Resources& wanted = request.demand.resources;
    const HostResources& total = node.profile.total;
    const auto stranded = [&](Milli cards, Milli cpu, Bytes memory) {
      const double host = std::min(total.cpu ? fraction(cpu.real(), total.cpu.real()) : 1,
                                   total.memory ? fraction(memory.real(), total.memory.real()) : 1);
      return std::max(0.0, units(cards) - host * units(left.all_cards));
    };
    Milli taken;
    for (const Milli amount : wanted.accelerators) {
      taken += amount;
    }
    const double newly_stranded =
        stranded(left.cards, left.cpu, left.memory) -
        stranded(left.cards + taken, node.state.free.cpu, node.state.free.memory);
    return -stranding_weight * newly_stranded -
           packing_weight * units(left.cards) / reference_cards;
  }

  [[nodiscard]] double rate_card(const CardAsk& ask, const CardView& card) const override {
    return -fragment_weight * card_leftover(ask, card);
  }

 private:
  static constexpr double stranding_weight = 0.25;
  static constexpr double packing_weight = 0.1;
  static constexpr double fragment_weight = 0.5;
};

/// Keeps off cards that something outside Weir is using.
class QuietCard final : public Score {
 public:
  [[nodiscard]] std::string_view name() const override { return "quiet-card"; }
  [[nodiscard]] double rate_card(const CardAsk& /*ask*/, const CardView& card) const override {
    return -units(card.row.foreign_use);
  }
};

/// Water-filling: the cost of a link rises with the square of its level, so tasks flow to the
/// emptiest. While links are quiet, fit decides; from about half full, the channel does.
class ChannelQuality final : public Score {
 public:
  /// Where the worth prices bandwidth, spreading by harmless pressure would only break up nodes.
  explicit ChannelQuality(bool priced) : waived_(priced ? 1 - tie_break : 0) {}

  [[nodiscard]] std::string_view name() const override { return "channel"; }
  [[nodiscard]] double rate_path(const PathCondition& path) const override {
    const double delay = std::chrono::duration<double>(path.delay).count();
    return -pressure_weight * (path.pressure - (waived_ * path.harmless_pressure)) -
           delay / (delay + half_cost_delay) - path.loss / (path.loss + half_cost_loss);
  }

 private:
  static constexpr double pressure_weight = 4;
  // A delay in seconds, and a loss, that each cost half of their greatest cost of 1.
  static constexpr double half_cost_delay = 0.01;
  static constexpr double half_cost_loss = 0.01;
  static constexpr double tie_break = 1e-5;

  double waived_;
};

}  // namespace

double card_leftover(const CardAsk& ask, const CardView& card) {
  if (ask.queues > 0) {
    return fraction(static_cast<double>(card.row.free_queues - ask.queues),
                    static_cast<double>(card.profile.queues));
  }
  if (!ask.share) {
    return fraction((card.row.free_memory - ask.memory).real(), card.profile.memory.real());
  }
  return units(card.row.free_share - ask.share);
}

void Score::rate_cards(const Request& /*request*/, const NodeView& node, const CardAsk& ask,
                       std::span<RatedCard> cards) const {
  for (RatedCard& card : cards) {
    card.rating += rate_card(ask, {node.profile.cards[card.card], node.state.cards[card.card]});
  }
}

std::vector<std::unique_ptr<const Score>> make_scores(
    std::string_view policy, const std::shared_ptr<const PriceList>& prices) {
  std::vector<std::unique_ptr<const Score>> scores;
  if (policy == "packing" || policy == "water-filling") {
    scores.push_back(policy == "packing" ? make_worth_score(prices) : std::make_unique<Fit>());
    scores.push_back(std::make_unique<QuietCard>());
    scores.push_back(std::make_unique<ChannelQuality>(policy == "packing"));
  } else if (policy == "fgd") {
    scores.push_back(make_fragmentation_score(prices));
  } else if (policy == "best-fit") {
    scores.push_back(std::make_unique<BestFit>());
  } else if (policy == "least-allocated") {
    scores.push_back(std::make_unique<LeastAllocated>());
  } else {
    throw std::invalid_argument("there is no placement policy '" + std::string(policy) + "'");
  }
  return scores;
}

}  // namespace weir
