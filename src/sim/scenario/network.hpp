// The fleet's links under load, and the routes that tasks take over them.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/scenario/link_queue.hpp"

namespace weir::scenario {

struct Route {
  std::vector<std::vector<std::size_t>> paths;
  std::vector<std::size_t> links;  // Each of the paths' links once.
  // Those of the worst path, in the last step.
  double delay = 0;
  double loss = 0;
};

class Network {
 public:
  explicit Network(const Scenario& scenario);

  [[nodiscard]] std::size_t node_named(const std::string& name) const { return nodes_.at(name); }
  /// An index into `routes`. Places with the same paths share one.
  std::size_t route_of(const Placement& placement);

  /// `load` is what each link is offered for `length` seconds.
  void advance(std::span<const double> load, double length);

  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }
  /// The last step, by link.
  [[nodiscard]] const std::vector<LinkStep>& links() const { return steps_; }

 private:
  std::map<std::string, std::size_t> nodes_;
  /// By node and name. A shared link has no node.
  std::map<std::pair<std::string, std::string>, std::size_t> links_;
  std::vector<LinkQueue> queues_;
  std::vector<LinkStep> steps_;
  std::vector<Route> routes_;
};

/// The links by which nodes send: the last own link on each of their cards' paths, or all their
/// links where no card has one.
std::vector<std::size_t> outermost_links(const Scenario& scenario);
/// The sum of their rates.
double link_capacity(const Scenario& scenario);

}  // namespace weir::scenario
