#include "core/overflow/stock.hpp"

#include <algorithm>

namespace weir {

std::int64_t Stock::Room::takes(const Lodgers& lodgers) const {
  const bool closed =
      (!kept_for.name.empty() && kept_for != lodgers.job) ||
      std::ranges::any_of(lodgers.camps, [&](Camp camp) { return camps.contains(camp.rival()); });
  return closed ? 0
                : static_cast<std::int64_t>((left * static_cast<double>(lodgers.per_node)) + 1e-9);
}

std::int64_t Stock::takes(const Lodgers& lodgers) const {
  std::int64_t tasks = 0;
  for (const auto& [request, one] : room) {
    tasks += one.takes(lodgers);
  }
  return tasks;
}

std::int64_t Stock::nodes_needed(const Lodgers& lodgers, std::int64_t tasks) const {
  return std::max<std::int64_t>((tasks - takes(lodgers) + lodgers.per_node - 1) / lodgers.per_node,
                                0);
}

std::int64_t Stock::promise(const Lodgers& lodgers, std::int64_t tasks) {
  for (auto& [request, one] : room) {
    if (const std::int64_t taken = std::min(tasks, one.takes(lodgers)); taken > 0) {
      one.left -= static_cast<double>(taken) / static_cast<double>(lodgers.per_node);
      one.camps.insert(lodgers.camps.begin(), lodgers.camps.end());
      tasks -= taken;
    }
  }
  return tasks;
}

void Stock::open_up(const JobKey& job) {
  for (auto& [request, one] : room) {
    if (one.kept_for == job) {
      one.kept_for = {};
    }
  }
}

}  // namespace weir
