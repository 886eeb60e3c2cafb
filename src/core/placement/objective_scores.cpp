#include "core/placement/objective_scores.hpp"

#include "core/objectives/burden.hpp"

namespace weir {
namespace {

class ObjectiveScore final : public Score {
 public:
  ObjectiveScore(std::string_view name, double weight, double Burden::* part,
                 ObjectivesPolicy policy, const Rates& rates)
      : name_(name), weight_(weight), part_(part), policy_(std::move(policy)), rates_(rates) {}

  [[nodiscard]] std::string_view name() const override { return name_; }

  [[nodiscard]] double rate_node(const Request& request, const NodeView& /*node*/) const override {
    return rate(footprint_of_cores(policy_, request.demand.resources.host.cpu));
  }

  /// An offer takes the mean of its cards, and each of them draws power.
  [[nodiscard]] double rate_card(const CardAsk& ask, const CardView& card) const override {
    return static_cast<double>(ask.count) *
           rate(footprint_of_card(policy_, card.profile.model, ask.share));
  }

 private:
  [[nodiscard]] double rate(const Footprint& footprint) const {
    return -weight_ * (hourly_burden(footprint, rates_).*part_);
  }

  std::string_view name_;
  double weight_;
  double Burden::* part_;
  ObjectivesPolicy policy_;
  Rates rates_;
};

/// Lent room may be taken back, and a rented node is paid for until it is empty.
class OwnRoomFirst final : public Score {
 public:
  [[nodiscard]] std::string_view name() const override { return "own-room"; }

  [[nodiscard]] double rate_node(const Request& request, const NodeView& node) const override {
    if (node.profile.labels.contains(request_label)) {
      return -rented_cost;
    }
    return node.state.lent && request.demand.conditions.role == LeaseRole::borrower ? -lent_cost
                                                                                    : 0;
  }

 private:
  static constexpr double lent_cost = 4;
  static constexpr double rented_cost = 8;
};

}  // namespace

void add_objective_scores(const Policy& policy, const Rates& rates,
                          std::vector<std::unique_ptr<const Score>>& scores) {
  const ObjectivesPolicy& objectives = policy.objectives;
  const auto add = [&](std::string_view name, double weight, double Burden::* part) {
    if (weight > 0) {
      scores.push_back(std::make_unique<ObjectiveScore>(name, weight, part, objectives, rates));
    }
  };
  add("cost", objectives.cost, &Burden::cost);
  add("energy", objectives.energy, &Burden::energy);
  add("carbon", objectives.carbon, &Burden::carbon);
  if (!policy.leases.empty() || !policy.overflow.empty()) {
    scores.push_back(std::make_unique<OwnRoomFirst>());
  }
}

}  // namespace weir
