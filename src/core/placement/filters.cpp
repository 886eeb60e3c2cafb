#include "core/placement/filters.hpp"

#include <algorithm>
#include <cmath>

#include "core/placement/matching.hpp"

namespace weir {
namespace {

using Verdict = Filter::Verdict;

Verdict short_of(Obstacle obstacle, std::int64_t wanted, std::int64_t offered) {
  if (wanted == 0 || wanted <= offered) {
    return std::nullopt;
  }
  return Refusal{obstacle, static_cast<double>(wanted),
                 static_cast<double>(std::max<std::int64_t>(offered, 0))};
}

/// What is left of a card's free amount for a task that would share the card.
std::int64_t after_isolation(std::int64_t free, bool shared, double isolation_loss) {
  if (!shared || isolation_loss == 0) {
    return free;
  }
  return std::llround(static_cast<double>(free) * (1.0 - isolation_loss));
}

/// Labels, taints and models.
class MatchFilter final : public Filter {
 public:
  [[nodiscard]] Verdict check_node(const Request& request, const NodeView& node) const override {
    if (!labels_match(request.demand, node.profile.labels)) {
      return Refusal{Obstacle::labels};
    }
    if (barring_taint(request.demand, node.profile.taints) != nullptr) {
      return Refusal{Obstacle::taint};
    }
    return std::nullopt;
  }

  [[nodiscard]] Verdict check_card(const Request& request, const CardAsk& ask,
                                   const CardView& card) const override {
    if ((ask.by_model && !std::ranges::binary_search(request.demand.models, card.profile.model)) ||
        !ask.admits(card.profile.tags)) {
      return Refusal{Obstacle::model};
    }
    return std::nullopt;
  }
};

/// The node's health, CPU, memory and named resources.
class HostFilter final : public Filter {
 public:
  [[nodiscard]] Verdict check_node(const Request& request, const NodeView& node) const override {
    const HostResources& wanted = request.demand.resources.host;
    for (const auto& [name, amount] : wanted.named) {
      if (!node.profile.total.named.contains(name)) {
        return Refusal{.obstacle = Obstacle::no_resource, .resource = name};
      }
    }
    if (auto verdict = check(wanted, node.profile.total, Obstacle::small_cpu,
                             Obstacle::small_memory, Obstacle::small_named)) {
      return verdict;
    }
    if (!node.state.healthy) {
      return Refusal{Obstacle::node_unhealthy};
    }
    if (node.state.cordoned) {
      return Refusal{Obstacle::cordoned};
    }
    if (node.state.liveness != Liveness::alive) {
      return Refusal{Obstacle::silent};
    }
    return check(wanted, node.state.free, Obstacle::cpu, Obstacle::memory, Obstacle::named);
  }

 private:
  static Verdict check(const HostResources& wanted, const HostResources& offered, Obstacle cpu,
                       Obstacle memory, Obstacle named) {
    if (auto verdict = short_of(cpu, wanted.cpu.count, offered.cpu.count)) {
      return verdict;
    }
    if (auto verdict = short_of(memory, wanted.memory.count, offered.memory.count)) {
      return verdict;
    }
    for (const auto& [name, amount] : wanted.named) {
      if (auto verdict = short_of(named, amount.count, offered.named.at(name).count)) {
        verdict->resource = name;
        return verdict;
      }
    }
    return std::nullopt;
  }
};

/// A card's health, share, memory and queues.
class CardFilter final : public Filter {
 public:
  explicit CardFilter(double isolation_loss) : isolation_loss_(isolation_loss) {}

  [[nodiscard]] Verdict check_card(const Request& /*request*/, const CardAsk& ask,
                                   const CardView& card) const override {
    const CardRow& row = card.row;
    const auto usable = [&](std::int64_t free) {
      return after_isolation(free, row.occupied, isolation_loss_);
    };
    if (auto verdict =
            short_of(Obstacle::small_card_memory, ask.memory.count, card.profile.memory.count)) {
      return verdict;
    }
    if (auto verdict = short_of(Obstacle::small_queues, ask.queues, card.profile.queues)) {
      return verdict;
    }
    if (!row.healthy) {
      return Refusal{Obstacle::card_unhealthy};
    }
    if (row.cordoned) {
      return Refusal{Obstacle::cordoned};
    }
    // A whole card is the task's alone, and memory is of no use on a card with no share left.
    if (ask.share == whole_card && row.occupied) {
      return Refusal{Obstacle::card_share, whole_card.real(), 0};
    }
    if (!row.free_share) {
      return Refusal{Obstacle::card_share, ask.share.real(), 0};
    }
    if (auto verdict =
            short_of(Obstacle::card_share, ask.share.count, usable(row.free_share.count))) {
      return verdict;
    }
    if (auto verdict =
            short_of(Obstacle::card_memory, ask.memory.count, usable(row.free_memory.count))) {
      return verdict;
    }
    return short_of(Obstacle::queues, ask.queues, usable(row.free_queues));
  }

 private:
  double isolation_loss_;
};

/// A path's state, delay, loss and headroom.
class ChannelFilter final : public Filter {
 public:
  explicit ChannelFilter(double isolation_loss) : isolation_loss_(isolation_loss) {}

  [[nodiscard]] Verdict check_path(const Request& request, const PathCondition& path,
                                   bool card_shared) const override {
    const Demand& demand = request.demand;
    const std::int64_t bandwidth = demand.headroom().count;
    if (path.status == LinkStatus::unregistered) {
      return Refusal{Obstacle::link_unregistered};
    }
    if (auto verdict = short_of(Obstacle::small_link, bandwidth, path.ceiling.count)) {
      return verdict;
    }
    if (path.status != LinkStatus::up) {
      return Refusal{path.status == LinkStatus::down ? Obstacle::link_down : Obstacle::stale};
    }
    if (demand.max_delay && path.delay > *demand.max_delay) {
      return Refusal{Obstacle::delay, static_cast<double>(demand.max_delay->count()),
                     static_cast<double>(path.delay.count())};
    }
    if (demand.max_loss && path.loss > *demand.max_loss) {
      return Refusal{Obstacle::loss, *demand.max_loss, path.loss};
    }
    return short_of(Obstacle::congested, bandwidth,
                    after_isolation(path.headroom.count, card_shared, isolation_loss_));
  }

 private:
  double isolation_loss_;
};

}  // namespace

std::vector<std::unique_ptr<const Filter>> make_filters(const Policy& policy) {
  std::vector<std::unique_ptr<const Filter>> filters;
  filters.push_back(std::make_unique<MatchFilter>());
  filters.push_back(std::make_unique<HostFilter>());
  filters.push_back(std::make_unique<CardFilter>(policy.channel.isolation_loss));
  filters.push_back(std::make_unique<ChannelFilter>(policy.channel.isolation_loss));
  return filters;
}

}  // namespace weir
