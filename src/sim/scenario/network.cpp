#include "sim/scenario/network.hpp"

#include <algorithm>
#include <set>

namespace weir::scenario {

Network::Network(const Scenario& scenario) : steps_(scenario.links.size()) {
  for (const NodeSpec& node : scenario.nodes) {
    nodes_.emplace(node.name, nodes_.size());
  }
  for (const Link& link : scenario.links) {
    links_[{link.node ? scenario.nodes[*link.node].name : "", link.name}] = queues_.size();
    queues_.emplace_back(link.physics);
  }
}

std::size_t Network::route_of(const Placement& placement) {
  const auto indices = [&](const Path& path) {
    std::vector<std::size_t> result;
    for (const LinkName& link : path) {
      result.push_back(links_.at({link.shared ? "" : placement.node, link.name}));
    }
    return result;
  };
  Route route{.links = indices(placement.links())};
  for (const Path& path : placement.paths) {
    route.paths.push_back(indices(path));
  }
  const auto index = static_cast<std::size_t>(
      std::ranges::find(routes_, route.paths, &Route::paths) - routes_.begin());
  if (index == routes_.size()) {
    routes_.push_back(std::move(route));
  }
  return index;
}

void Network::advance(std::span<const double> load, double length) {
  for (std::size_t link = 0; link < queues_.size(); ++link) {
    steps_[link] = queues_[link].advance(load[link], length);
  }
  for (Route& route : routes_) {
    route.delay = 0;
    route.loss = 0;
    for (const std::vector<std::size_t>& path : route.paths) {
      double delay = 0;
      double lost = 0;
      for (const std::size_t link : path) {
        delay += steps_[link].delay;
        lost += (1 - lost) * steps_[link].loss;
      }
      route.delay = std::max(route.delay, delay);
      route.loss = std::max(route.loss, lost);
    }
  }
}

std::vector<std::size_t> outermost_links(const Scenario& scenario) {
  std::vector<std::set<std::string>> by_node;
  for (const NodeSpec& node : scenario.nodes) {
    std::set<std::string>& names = by_node.emplace_back();
    for (const CardSpec& card : node.cards) {
      const auto last = std::find_if(card.path.rbegin(), card.path.rend(), [&](const auto& name) {
        return index_of(node.links, name).has_value();
      });
      if (last != card.path.rend()) {
        names.insert(*last);
      }
    }
  }
  std::vector<std::size_t> outermost;
  for (std::size_t index = 0; index < scenario.links.size(); ++index) {
    const Link& link = scenario.links[index];
    if (link.node && (by_node[*link.node].empty() || by_node[*link.node].contains(link.name))) {
      outermost.push_back(index);
    }
  }
  return outermost;
}

double link_capacity(const Scenario& scenario) {
  double capacity = 0;
  for (const std::size_t link : outermost_links(scenario)) {
    capacity += scenario.links[link].physics.rate;
  }
  return capacity;
}

}  // namespace weir::scenario
