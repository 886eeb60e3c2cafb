// The leases, rules, overflow groups and objectives of a policy, to and from their messages.
#include "codec/journal_lending.hpp"
#include "codec/journal_lists.hpp"
#include "codec/time.hpp"

namespace weir {
namespace {

template <typename Map>
void store_figures(const Map& figures, StoredList<v1::Figure>& out) {
  for (const auto& [name, value] : figures) {
    v1::Figure& added = *out.Add();
    added.set_name(name);
    added.set_value(value);
  }
}

template <typename Map>
void load_figures(const StoredList<v1::Figure>& in, Map& figures) {
  for (const v1::Figure& figure : in) {
    figures.emplace(figure.name(), figure.value());
  }
}

Duration load_span(const std::string& text) {
  return parse_duration(text, Field{"the policy's duration"});
}

void store_lease(const Lease& lease, v1::Lease& out) {
  out.set_name(lease.name);
  out.set_cluster(lease.cluster);
  store_labels(lease.selector, *out.mutable_selector());
  store_units(lease.max, *out.mutable_max());
  store_figures(lease.max_percent, *out.mutable_max_percent());
  for (const LeaseWindow& window : lease.windows) {
    v1::Lease::Window& added = *out.add_windows();
    added.set_days(window.days);
    added.set_start(static_cast<std::int32_t>(window.start.count()));
    added.set_end(static_cast<std::int32_t>(window.end.count()));
  }
  out.set_timezone(lease.timezone);
  out.set_grace(duration_text(lease.grace));
  out.set_headroom_percent(lease.headroom_percent);
  out.set_forecast(lease.forecast);
  out.set_wait_for_readings(lease.wait_for_readings);
  out.set_max_pressure(lease.max_pressure);
  if (lease.max_delay) {
    out.set_max_delay(duration_text(*lease.max_delay));
  }
}

Lease load_lease(const v1::Lease& in) {
  Lease lease{.name = in.name(),
              .cluster = in.cluster(),
              .selector = load_labels(in.selector()),
              .max = load_units(in.max()),
              .timezone = in.timezone(),
              .grace = load_span(in.grace()),
              .headroom_percent = in.headroom_percent(),
              .forecast = in.forecast(),
              .wait_for_readings = in.wait_for_readings(),
              .max_pressure = in.max_pressure()};
  load_figures(in.max_percent(), lease.max_percent);
  for (const v1::Lease::Window& window : in.windows()) {
    lease.windows.push_back({static_cast<std::uint8_t>(window.days()),
                             std::chrono::minutes{window.start()},
                             std::chrono::minutes{window.end()}});
  }
  if (in.has_max_delay()) {
    lease.max_delay = load_span(in.max_delay());
  }
  return lease;
}

void store_zone(const std::string& name, const ZoneTable& zone, v1::Zone& out) {
  out.set_name(name);
  out.set_first_offset(static_cast<std::int32_t>(zone.first_offset.count()));
  for (const ZoneTable::Change& change : zone.changes) {
    out.add_changes(change.at.time_since_epoch() / std::chrono::seconds{1});
    out.add_offsets(static_cast<std::int32_t>(change.offset.count()));
  }
}

ZoneTable load_zone(const v1::Zone& in) {
  using std::chrono::seconds;
  ZoneTable zone{seconds{in.first_offset()}};
  for (int index = 0; index < std::min(in.changes_size(), in.offsets_size()); ++index) {
    zone.changes.push_back({WallTime{seconds{in.changes(index)}}, seconds{in.offsets(index)}});
  }
  return zone;
}

void store_rule(const HardRule& rule, v1::Rule& out) {
  out.set_name(rule.name);
  out.set_pool(rule.pool);
  store_labels(rule.labels, *out.mutable_labels());
  for (const LabelExpression& test : rule.nodes) {
    v1::Rule::Test& added = *out.add_nodes();
    added.set_key(test.key);
    added.mutable_values()->Assign(test.values.begin(), test.values.end());
    added.set_forbidden(test.test == LabelOperator::not_in);
  }
  out.mutable_models()->Assign(rule.models.begin(), rule.models.end());
  out.mutable_apart_from()->Assign(rule.apart_from.begin(), rule.apart_from.end());
  out.set_apart_on_cards(rule.apart_on_cards);
}

HardRule load_rule(const v1::Rule& in) {
  HardRule rule{.name = in.name(),
                .pool = in.pool(),
                .labels = load_labels(in.labels()),
                .models = {in.models().begin(), in.models().end()},
                .apart_from = {in.apart_from().begin(), in.apart_from().end()},
                .apart_on_cards = in.apart_on_cards()};
  for (const v1::Rule::Test& test : in.nodes()) {
    rule.nodes.push_back({test.key(),
                          test.forbidden() ? LabelOperator::not_in : LabelOperator::in,
                          {test.values().begin(), test.values().end()}});
  }
  return rule;
}

void store_group(const OverflowGroup& group, v1::OverflowGroup& out) {
  out.set_name(group.name);
  store_template(group.node, *out.mutable_node());
  out.set_max_nodes(group.max_nodes);
  out.set_price(group.price);
  if (group.budget) {
    out.set_budget(*group.budget);
  }
  out.set_startup(duration_text(group.startup));
  out.set_idle(duration_text(group.idle));
}

OverflowGroup load_group(const v1::OverflowGroup& in) {
  return {in.name(),
          load_template(in.node()),
          in.max_nodes(),
          in.price(),
          in.has_budget() ? std::optional{in.budget()} : std::nullopt,
          load_span(in.startup()),
          load_span(in.idle())};
}

void store_objectives(const ObjectivesPolicy& policy, v1::ObjectivesPolicy& out) {
  out.set_cost(policy.cost);
  out.set_energy(policy.energy);
  out.set_carbon(policy.carbon);
  out.set_card_watts(policy.card_watts);
  out.set_core_watts(policy.core_watts);
  store_figures(policy.model_watts, *out.mutable_model_watts());
  out.set_margin(duration_text(policy.margin));
  out.set_max_deferred(policy.max_deferred);
}

ObjectivesPolicy load_objectives(const v1::ObjectivesPolicy& in) {
  ObjectivesPolicy policy{in.cost(),
                          in.energy(),
                          in.carbon(),
                          in.card_watts(),
                          in.core_watts(),
                          {},
                          load_span(in.margin()),
                          in.max_deferred()};
  load_figures(in.model_watts(), policy.model_watts);
  return policy;
}

}  // namespace

void store_lending_policy(const Policy& policy, v1::Policy& out) {
  for (const Lease& lease : policy.leases) {
    store_lease(lease, *out.add_leases());
  }
  for (const auto& [name, zone] : policy.zones) {
    store_zone(name, zone, *out.add_zones());
  }
  for (const HardRule& rule : policy.rules) {
    store_rule(rule, *out.add_rules());
  }
  for (const OverflowGroup& group : policy.overflow) {
    store_group(group, *out.add_overflow());
  }
  store_objectives(policy.objectives, *out.mutable_objectives());
}

void load_lending_policy(const v1::Policy& in, Policy& policy) {
  for (const v1::Lease& lease : in.leases()) {
    policy.leases.push_back(load_lease(lease));
  }
  for (const v1::Zone& zone : in.zones()) {
    policy.zones[zone.name()] = load_zone(zone);
  }
  for (const v1::Rule& rule : in.rules()) {
    policy.rules.push_back(load_rule(rule));
  }
  for (const v1::OverflowGroup& group : in.overflow()) {
    policy.overflow.push_back(load_group(group));
  }
  if (in.has_objectives()) {
    policy.objectives = load_objectives(in.objectives());
  }
}

}  // namespace weir
