// The part of the random model that concerns leases, rules, overflow and objectives.
#include "random_model.hpp"

namespace weir {

Tariff RandomModel::tariff() {
  return {fraction(), maybe(-fraction()), maybe(fraction()), maybe(fraction())};
}

Units RandomModel::units() {
  return {{"gpu", small()}, {"memory", amount()}, {name(), small()}};
}

NodeTemplate RandomModel::node_template() {
  return {name(), labels(), units(), name_or_none()};
}

Loan RandomModel::loan() {
  return {name(),        any_to(LoanState::strained),     units(), units(), {{small()}, {}},
          maybe(wall()), maybe(Reclaim{engine(), flag()})};
}

Rental RandomModel::rental() {
  return {name(), name(), any_to(RentalPhase::ended), name_or_none(), wall(), wall(), fraction()};
}

Policy RandomModel::with_lending(Policy policy) {
  using std::chrono::minutes;
  using std::chrono::seconds;
  policy.leases = {{name(),
                    name(),
                    labels(),
                    units(),
                    {{name(), fraction()}},
                    {{static_cast<std::uint8_t>(small()), minutes{small()}, minutes{small()}}},
                    name(),
                    duration(),
                    fraction(),
                    flag(),
                    flag(),
                    fraction(),
                    maybe(duration())}};
  policy.zones[name()] = {seconds{-small()}, {{WallTime{seconds{small()}}, seconds{small()}}}};
  policy.rules = {{name(),
                   name(),
                   labels(),
                   {{name(), any_to(LabelOperator::not_in), {name()}}},
                   {name()},
                   {name()},
                   flag()}};
  policy.overflow = {
      {name(), node_template(), small(), fraction(), maybe(fraction()), duration(), duration()}};
  policy.objectives = {fraction(), fraction(), fraction(),
                       fraction(), fraction(), {{name(), fraction()}},
                       duration(), small()};
  return policy;
}

}  // namespace weir
