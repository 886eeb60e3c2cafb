#include <fmt/format.h>

#include "codec/text.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

constexpr auto link_orders = std::to_array<std::string_view>({"worst", "name"});

Json point_json(WallTime time, const LinkLevels& levels) {
  const auto known = [](float value) { return value < 0 ? Json{} : Json(value); };
  return {{"time", json_of(time)},
          {"condition", name_in(condition_names, levels.condition)},
          {"capacity_bps", levels.capacity},
          {"booked_bps", levels.booked},
          {"used_bps", known(levels.used)},
          {"forecast_bps", known(levels.forecast)},
          {"delay_ms", known(levels.delay_ms)},
          {"loss", known(levels.loss)}};
}

LinkPlace find_link(Mirror& mirror, const Query& query) {
  const std::string node = query.text("node").value_or("");
  if (node.empty()) {
    if (const SharedLinkSpec* link = mirror.ledger().find_link(query.name)) {
      return {&link->cluster, nullptr, &link->name};
    }
    throw NotFound{fmt::format("there is no shared link {}; for a node's own link, name the node",
                               in_quotes(query.name))};
  }
  const NodeSpec* spec = mirror.ledger().find_node(node);
  if (spec == nullptr || !index_of(spec->links, query.name)) {
    throw NotFound{
        fmt::format("there is no link {} of node {}", in_quotes(query.name), in_quotes(node))};
  }
  return {&spec->cluster, mirror.cluster(spec->cluster).ledger().find_node(node), &query.name};
}

}  // namespace

Json link_json(const ClusterState& state, const LinkPlace& place, const LinkFacts& facts) {
  const LinkOutlook outlook = facts.outlook.value_or(LinkOutlook{});
  const auto if_known = [](bool known, const auto& value) { return known ? Json(value) : Json{}; };
  const bool sampled = facts.outlook.has_value();
  const Duration age =
      state.freshness.age(place.key(), state.context.now.metrics).value_or(Duration{});
  const LinkAccount* account = state.ledger().find_link(place.key());
  return {{"name", *place.name},
          {"node", place.node != nullptr ? Json(place.node->spec->name) : Json{}},
          {"cluster", *place.cluster},
          {"condition", name_in(condition_names, facts.condition)},
          {"load", facts.load()},
          {"rate_bps", facts.state.rate.count},
          {"capacity_bps", facts.capacity.count},
          {"booked_bps", facts.state.booked.count},
          {"spare_bps", facts.state.spare.count},
          {"other_bps", if_known(facts.reports_traffic, facts.state.reading.foreign.count)},
          {"used_bps", if_known(facts.reports_traffic, outlook.now.used.count)},
          {"forecast_bps", if_known(facts.reports_traffic, outlook.soon.used.count)},
          {"headroom_bps", facts.headroom.count},
          {"delay_ms", if_known(sampled, static_cast<double>(outlook.now.delay.count()) / 1000)},
          {"loss", if_known(sampled, outlook.now.loss)},
          {"sampled", if_known(sampled, time_text(state.context.now.wall - age))},
          {"tasks", account != nullptr ? account->bookings.size() : 0},
          {"troubled_tasks", facts.troubled}};
}

Json list_links(Board& board, const Query& query) {
  const auto condition = query.choice("condition", condition_names);
  const bool worst_first = query.choice("sort", link_orders).value_or(0) == 0;
  const auto cluster = query.text("cluster");
  const auto node = query.text("node");
  const Search search{query};

  Pager<std::pair<LinkPlace, LinkFacts>> pager{query};
  each_link(board.mirror(), [&](const LinkPlace& place, const LinkFacts& facts) {
    static const std::string none;
    const std::string& its_node = place.node != nullptr ? place.node->spec->name : none;
    if ((condition && *condition != static_cast<std::size_t>(facts.condition)) ||
        (cluster && *cluster != *place.cluster) || (node && *node != its_node) ||
        !(search.finds(*place.name) || search.finds(its_node))) {
      return;
    }
    Rank rank{.name = its_node.c_str(), .part = place.name->c_str()};
    if (worst_first) {
      rank.figures = {-static_cast<double>(facts.condition), -facts.load()};
    }
    pager.offer(rank, {place, facts});
  });
  return pager.page(board, [&](const auto& link) {
    return link_json(board.mirror().cluster(*link.first.cluster), link.first, link.second);
  });
}

Json show_link(Board& board, const Query& query) {
  const LinkPlace place = find_link(board.mirror(), query);
  const ClusterState& state = board.mirror().cluster(*place.cluster);
  const LinkFacts facts = LinkReader{state}.read(place.key());
  Json json = stamped(board);
  json.update(link_json(state, place, facts));
  json["places"] =
      tasks_json(state.ledger(), state.ledger().find_link(place.key())->bookings, query);
  Json& history = json["history"] = Json::array();
  for (const LinkPoint& point :
       board.link_history().of(query.text("node").value_or(""), query.name)) {
    history.push_back(point_json(point.time, point.levels));
  }
  history.push_back(point_json(board.now().wall, levels_of(facts)));
  return json;
}

}  // namespace weir::view
