#include "core/placement/policy_filters.hpp"

#include <algorithm>
#include "core/model/lookup.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

class RuleFilter final : public Filter {
 public:
  explicit RuleFilter(std::vector<HardRule> rules) : rules_(std::move(rules)) {}

  [[nodiscard]] Verdict check_node(const Request& request, const NodeView& node) const override {
    for (const std::uint16_t rule : request.demand.conditions.rules) {
      if (!rule_admits_labels(rules_[rule], node.profile.labels)) {
        return Refusal{.obstacle = Obstacle::rule, .resource = rules_[rule].name};
      }
    }
    return check_company(request, node.state.camps);
  }

  [[nodiscard]] Verdict check_card(const Request& request, const CardAsk& /*ask*/,
                                   const CardView& card) const override {
    for (const std::uint16_t rule : request.demand.conditions.rules) {
      if (!rule_admits_card(rules_[rule], card.profile.kind, card.profile.model)) {
        return Refusal{.obstacle = Obstacle::rule, .resource = rules_[rule].name};
      }
    }
    return card.row.company == 0
               ? std::nullopt
               : check_company(request, card.node->card_camps[card.row.company - 1U]);
  }

 private:
  [[nodiscard]] Verdict check_company(const Request& request,
                                      const std::vector<Camp>& present) const {
    for (const Camp camp : request.demand.conditions.camps) {
      if (std::ranges::binary_search(present, camp.rival())) {
        return Refusal{.obstacle = Obstacle::apart, .resource = rules_[camp.rule].name};
      }
    }
    return std::nullopt;
  }

  std::vector<HardRule> rules_;
};

/// Keeps batch work within the virtual node.
class LeaseFilter final : public Filter {
 public:
  [[nodiscard]] Verdict check_node(const Request& request, const NodeView& node) const override {
    const Conditions& conditions = request.demand.conditions;
    const std::optional<LentRoom>& lent = node.state.lent;
    if (!lent || conditions.role == LeaseRole::owner) {
      return std::nullopt;
    }
    if (conditions.role == LeaseRole::excluded || lent->state != LoanState::open) {
      const bool stale = conditions.role == LeaseRole::borrower && lent->state == LoanState::stale;
      return Refusal{stale ? Obstacle::owner_stale : Obstacle::not_lent};
    }
    if (lent->until && lent->until <= conditions.outlasts) {
      return Refusal{Obstacle::outlasts_window};
    }
    for (const auto& [name, wanted] : request.borrows) {
      if (const std::int64_t* left = lookup(lent->left, name); left != nullptr && wanted > *left) {
        return Refusal{Obstacle::lease_full, static_cast<double>(wanted),
                       static_cast<double>(*left), name};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Verdict check_card(const Request& request, const CardAsk& ask,
                                   const CardView& card) const override {
    const Milli left = std::max(card.row.free_share - Milli{card.row.kept}, Milli{});
    if (card.row.kept > 0 && request.demand.conditions.role == LeaseRole::borrower &&
        ask.share > left) {
      return Refusal{Obstacle::lease_full, ask.share.real(), left.real()};
    }
    return std::nullopt;
  }
};

class RentalFilter final : public Filter {
 public:
  [[nodiscard]] Verdict check_node(const Request& request, const NodeView& node) const override {
    const bool barred =
        request.demand.conditions.shuns_rentals && node.profile.labels.contains(request_label);
    return barred ? Verdict{Refusal{Obstacle::rented}} : std::nullopt;
  }
};

}  // namespace

void add_policy_filters(const Policy& policy, std::vector<std::unique_ptr<const Filter>>& filters) {
  if (!policy.rules.empty()) {
    filters.push_back(std::make_unique<RuleFilter>(policy.rules));
  }
  if (!policy.leases.empty()) {
    filters.push_back(std::make_unique<LeaseFilter>());
  }
  if (!policy.overflow.empty()) {
    filters.push_back(std::make_unique<RentalFilter>());
  }
}

}  // namespace weir
