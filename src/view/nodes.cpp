#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codec/text.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

constexpr auto node_orders = std::to_array<std::string_view>({"name", "link", "booked"});
constexpr auto card_kinds = std::to_array<std::string_view>({"gpu", "fpga", "npu", "nic"});

/// What is booked of each resource, beside what there is.
Json node_resources_json(const NodeAccount& node) {
  Resources total{.host = node.spec->resources};
  Resources booked{.host = node.booked};
  for (std::size_t card = 0; card < node.cards.size(); ++card) {
    if (const CardSpec& spec = node.spec->cards[card]; spec.kind == CardKind::nic) {
      total.queues += spec.queues;
      booked.queues += node.cards[card].queues;
    } else {
      total.of(spec.kind) += whole_card;
      booked.of(spec.kind) += node.cards[card].share;
    }
  }
  return {{"resources", amounts_json(amounts_of(total))},
          {"booked", amounts_json(amounts_of(booked))}};
}

Json node_json(LinkReader& reader, const NodeAccount& node) {
  Json json{{"name", node.spec->name},
            {"cluster", node.spec->cluster},
            {"state", name_in(standing_names, standing_of(node))},
            {"tasks", node.bookings.size()},
            {"labels", Json::object()},
            {"worst_link", nullptr}};
  for (const auto& [key, value] : node.spec->labels) {
    json["labels"][key] = value;
  }
  if (const std::optional<NamedLink> link = worst_link(reader, node)) {
    json["worst_link"] = {{"name", *link->name},
                          {"shared", link->shared},
                          {"condition", name_in(condition_names, link->facts.condition)},
                          {"load", link->facts.load()}};
  }
  json.update(node_resources_json(node));
  return json;
}

Json card_json(const ClusterState& state, LinkReader& reader, const NodeAccount& node,
               std::size_t card, const Query& query) {
  const CardSpec& spec = node.spec->cards[card];
  const CardAccount& account = node.cards[card];
  std::optional<BitsPerSecond> headroom;
  for (const std::string& name : spec.path) {
    const BitsPerSecond its = link_on(reader, node, name).facts.headroom;
    headroom = std::min(headroom.value_or(its), its);
  }
  const double busy = state.readings.node(node.id).card_utilization[card];
  std::set<std::string> jobs;
  for (const BookingId id : node.bookings) {
    const Booking& booking = state.ledger().booking(id);
    if (index_of(booking.placement.cards, spec.name) && query.sees(booking.job->pool)) {
      jobs.insert(booking.job->key.name);
    }
  }
  return {{"node", node.spec->name},
          {"name", spec.name},
          {"cluster", node.spec->cluster},
          {"kind", to_text(spec.kind)},
          {"model", spec.model},
          {"state", name_in(standing_names, standing_of(node, card))},
          {"booked", json_of(account.share)},
          // The cluster is not told whether a card that is not busy has ever reported.
          {"utilization", busy > 0 ? Json(busy) : Json{}},
          {"memory_bytes", spec.memory.count},
          {"booked_memory_bytes", account.memory.count},
          {"queues", spec.queues},
          {"booked_queues", account.queues},
          {"path", spec.path},
          {"headroom_bps", json_of(headroom)},
          {"jobs", jobs}};
}

/// "key=value", or a key alone.
bool has_label(const NodeSpec& node, const std::string& label) {
  const std::size_t equals = label.find('=');
  const auto found = node.labels.find(label.substr(0, equals));
  return found != node.labels.end() &&
         (equals == std::string::npos || found->second == label.substr(equals + 1));
}

/// -1 where there is no whole.
std::int32_t percent_of(double part, double whole) {
  return whole > 0 ? static_cast<std::int32_t>(std::lround(std::min(100 * part / whole, 999.0)))
                   : -1;
}

}  // namespace

Json list_nodes(Board& board, const Query& query) {
  const auto standing = query.choice("state", standing_names);
  const std::string_view order = node_orders.at(query.choice("sort", node_orders).value_or(0));
  const auto label = query.text("label");
  const Search search{query};

  Pager<const NodeAccount*> pager{query};
  each_node(
      board.mirror(), query.text("cluster"),
      [&](const ClusterState& state, LinkReader& reader, const NodeAccount& node) {
        if ((standing && *standing != static_cast<std::size_t>(standing_of(node))) ||
            (label && !has_label(*node.spec, *label)) || !search.finds(node.spec->name)) {
          return;
        }
        Rank rank{.name = node.spec->name.c_str()};
        if (order == "booked") {
          rank.figures[0] = -accelerators_of(state, node).booked.real();
        } else if (const auto link = order == "link" ? worst_link(reader, node) : std::nullopt) {
          rank.figures = {-static_cast<double>(link->facts.condition), -link->facts.load()};
        }
        pager.offer(rank, &node);
      });
  return pager.page(board, [&](const NodeAccount* node) {
    LinkReader reader{board.mirror().cluster(node->spec->cluster)};
    return node_json(reader, *node);
  });
}

Json show_node(Board& board, const Query& query) {
  const NodeSpec* spec = board.mirror().ledger().find_node(query.name);
  if (spec == nullptr) {
    throw NotFound{"there is no node " + in_quotes(query.name)};
  }
  const ClusterState& state = board.mirror().cluster(spec->cluster);
  const NodeAccount& node = *state.ledger().find_node(query.name);
  LinkReader reader{state};
  Json cards = Json::array();
  Json links = Json::array();
  std::set<std::string_view> listed;
  const auto add_link = [&](const std::string& name) {
    if (listed.insert(name).second) {
      const NamedLink link = link_on(reader, node, name);
      links.push_back(
          link_json(state, {&spec->cluster, link.shared ? nullptr : &node, &name}, link.facts));
    }
  };
  for (const LinkSpec& link : spec->links) {
    add_link(link.name);
  }
  for (std::size_t card = 0; card < spec->cards.size(); ++card) {
    cards.push_back(card_json(state, reader, node, card, query));
    std::ranges::for_each(spec->cards[card].path, add_link);
  }
  Json json = stamped(board);
  json.update(node_json(reader, node));
  const Pressure pressure = board.pressure(query.name);
  const auto part = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  json["pressure"] = {
      {"cpu", part(pressure.cpu)}, {"memory", part(pressure.memory)}, {"io", part(pressure.io)}};
  json.update({{"cards", std::move(cards)},
               {"links", std::move(links)},
               {"places", tasks_json(state.ledger(), node.bookings, query)}});
  return json;
}

Json list_cards(Board& board, const Query& query) {
  const auto standing = query.choice("state", standing_names);
  const auto kind = query.choice("kind", card_kinds);
  const auto model = query.text("model");
  const auto only = query.text("node");
  const Search search{query};

  Pager<std::pair<const NodeAccount*, std::size_t>> pager{query};
  each_node(board.mirror(), query.text("cluster"),
            [&](const ClusterState&, LinkReader&, const NodeAccount& node) {
              const std::string& name = node.spec->name;
              if ((only && *only != name) || !search.finds(name)) {
                return;
              }
              for (std::size_t card = 0; card < node.cards.size(); ++card) {
                const CardSpec& spec = node.spec->cards[card];
                if ((!kind || *kind == static_cast<std::size_t>(spec.kind)) &&
                    (!model || *model == spec.model) &&
                    (!standing || *standing == static_cast<std::size_t>(standing_of(node, card)))) {
                  pager.offer({.name = name.c_str(), .part = spec.name.c_str()}, {&node, card});
                }
              }
            });
  return pager.page(board, [&](const auto& card) {
    const ClusterState& state = board.mirror().cluster(card.first->spec->cluster);
    LinkReader reader{state};
    return card_json(state, reader, *card.first, card.second, query);
  });
}

Json heat_map(Board& board, const Query& query) {
  constexpr auto measures = std::to_array<std::string_view>(
      {"state", "condition", "link", "booked", "busy", "cpu", "memory"});
  using Row = std::pair<Rank, std::array<std::int32_t, measures.size()>>;
  std::map<std::string_view, std::vector<Row>> clusters;
  each_node(board.mirror(), query.text("cluster"),
            [&](const ClusterState& state, LinkReader& reader, const NodeAccount& node) {
              const Accelerators cards = accelerators_of(state, node);
              const std::optional<NamedLink> link = worst_link(reader, node);
              const HostResources& total = node.spec->resources;
              clusters[state.name].push_back(
                  {{.name = node.spec->name.c_str()},
                   {static_cast<std::int32_t>(standing_of(node)),
                    link ? static_cast<std::int32_t>(link->facts.condition) : -1,
                    link ? percent_of(link->facts.load(), 1) : -1,
                    percent_of(cards.booked.real(), (whole_card * cards.count).real()),
                    percent_of(cards.busy, static_cast<double>(cards.count)),
                    percent_of(node.booked.cpu.real(), total.cpu.real()),
                    percent_of(node.booked.memory.real(), total.memory.real())}});
            });
  Json json = stamped(board);
  json["states"] = standing_names;
  json["conditions"] = condition_names;
  Json& all = json["clusters"] = Json::array();
  for (auto& [name, rows] : clusters) {
    std::ranges::sort(rows, std::less{}, &Row::first);
    Json cluster{{"name", name}};
    Json& names = cluster["nodes"];
    for (const Row& row : rows) {
      names.push_back(row.first.name);
    }
    for (std::size_t measure = 0; measure < measures.size(); ++measure) {
      Json& values = cluster[std::string{measures.at(measure)}];
      for (const Row& row : rows) {
        values.push_back(row.second.at(measure));
      }
    }
    all.push_back(std::move(cluster));
  }
  return json;
}

}  // namespace weir::view
