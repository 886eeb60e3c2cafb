#include "debug/actor_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codec/text.hpp"
#include "core/fleet/image.hpp"
#include "core/model/lookup.hpp"
#include "core/placement/node_view.hpp"
#include "debug/fields_json.hpp"
#include "debug/tape.hpp"
#include "debug/trail.hpp"

namespace weir::debug {
namespace {

constexpr std::array<std::string_view, 5> actor_kinds{"fleet", "cluster", "node", "card", "job"};

class StateReader {
 public:
  explicit StateReader(const Image& image) : image_(image) {}

  [[nodiscard]] Json fleet() const {
    return {{"policy", Json::parse(policy_json(image_.policy))},
            {"ledger", json_of(image_.ledger)},
            {"recency", json_of(image_.recency)},
            {"watch", json_of(image_.watch)},
            {"mix", json_of(image_.mix)}};
  }

  [[nodiscard]] Json cluster(const std::string& name) const {
    const ClusterImage* cluster = lookup(image_.clusters, name);
    if (cluster == nullptr) {
      missing("cluster " + in_quotes(name));
    }
    return {{"ledger", json_of(cluster->ledger)}, {"estimates", json_of(cluster->estimates)}};
  }

  /// With what its cluster has booked on it, and has heard from it.
  [[nodiscard]] Json node(const std::string& name) const {
    const auto [cluster, node] = find_node(name);
    const ClusterEstimates& estimates = cluster.estimates;
    Json links = Json::object();
    for (const LinkName& link : make_profile(*node.spec).links) {
      const LinkKey key = key_of(node.id, link);
      links[link.name] = {{"shared", link.shared},
                          {"account", json_of(cluster.ledger.find_link(key))},
                          {"reading", json_of(estimates.readings.link(key))},
                          {"outlook", json_of(estimates.readings.outlook(key))},
                          {"age", json_of(estimates.freshness.age(key, image_.now.metrics))},
                          {"stale", estimates.freshness.stale(key)}};
    }
    return {{"account", json_of(node)},
            {"bookings", bookings(cluster, node, {})},
            {"links", std::move(links)},
            {"readings", json_of(estimates.readings.node(node.id))},
            {"estimates", json_of(cluster.nodes.at(node.id).node)}};
  }

  /// Names may hold slashes, so each is tried as the one between node and card.
  [[nodiscard]] Json card(const std::string& path) const {
    for (auto slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      const std::string name = path.substr(slash + 1);
      const NodeSpec* spec = image_.ledger.find_node(path.substr(0, slash));
      if (const auto card = spec != nullptr ? index_of(spec->cards, name) : std::nullopt) {
        const auto [cluster, node] = find_node(spec->name);
        return {{"spec", json_of(spec->cards[*card])},
                {"account", json_of(node.cards[*card])},
                {"bookings", bookings(cluster, node, name)},
                {"estimates", json_of(cluster.nodes.at(node.id).cards.at(*card))}};
      }
    }
    missing("card " + in_quotes(path));
  }

  [[nodiscard]] Json job(const JobFilter& filter) const {
    Json runs = Json::array();
    for (const auto& [id, job] : image_.jobs) {
      if (filter.matches(job.spec()->key)) {
        runs.push_back(json_of(job));
      }
    }
    if (runs.empty()) {
      missing("live " + to_text(filter));
    }
    return {{"runs", std::move(runs)}};
  }

 private:
  [[noreturn]] void missing(const std::string& what) const {
    throw NotInJournal(fmt::format("there is no {} after {}", what,
                                   to_text(TickStamp{image_.tick, image_.now.wall})));
  }

  [[nodiscard]] std::pair<const ClusterImage&, const NodeAccount&> find_node(
      const std::string& name) const {
    const NodeSpec* spec = image_.ledger.find_node(name);
    if (spec == nullptr) {
      missing("node " + in_quotes(name));
    }
    const ClusterImage& cluster = image_.clusters.at(spec->cluster);
    return {cluster, *cluster.ledger.find_node(name)};
  }

  /// On one card or, with no name, on the whole node.
  static Json bookings(const ClusterImage& cluster, const NodeAccount& node,
                       const std::string& card) {
    Json list = Json::array();
    for (const BookingId id : node.bookings) {
      const Booking& booking = cluster.ledger.booking(id);
      if (card.empty() || index_of(booking.placement.cards, card)) {
        list.push_back(json_of(booking));
      }
    }
    return list;
  }

  const Image& image_;
};

Json state_json(const StateReader& reader, const ActorName& actor) {
  switch (actor.kind) {
    case ActorName::Kind::cluster:
      return reader.cluster(actor.name);
    case ActorName::Kind::node:
      return reader.node(actor.name);
    case ActorName::Kind::card:
      return reader.card(actor.name);
    case ActorName::Kind::job:
      return reader.job({actor.name, actor.run});
    case ActorName::Kind::fleet:
      break;
  }
  return reader.fleet();
}

}  // namespace

ActorName ActorName::parse(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto* const kind = std::ranges::find(actor_kinds, lower_case(text.substr(0, slash)));
  ActorName actor{static_cast<Kind>(kind - actor_kinds.begin()),
                  std::string{text.substr(std::min(slash + 1, text.size()))}};
  if (kind == actor_kinds.end() || actor.name.empty() != (actor.kind == Kind::fleet) ||
      (actor.kind == Kind::card && actor.name.find('/') == std::string::npos)) {
    throw InputError(
        fmt::format("--dump: {} names no actor; write fleet, cluster/NAME, node/NAME, "
                    "card/NODE/NAME or job/NAME",
                    in_quotes(text)));
  }
  return actor;
}

std::string actor_state(const Image& image, const ActorName& actor) {
  return json_text({{"tick", image.tick},
                    {"epoch", image.epoch},
                    {"clocks", json_of(image.now)},
                    {actor_kinds.at(static_cast<std::size_t>(actor.kind)),
                     state_json(StateReader{image}, actor)}});
}

}  // namespace weir::debug
