#include "agent/allotment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace weir::agent {

Copy allot(const PublishedDecision& origin, const Site& site, const std::optional<Subnet>& flows,
           RosterState& state) {
  Copy copy{origin};
  const TaskKey own = about(origin.decision).key;
  copy.flow = flow_of(copy.job(), own.task, flows);
  std::set<std::uint16_t> numbers;
  std::vector<VirtualFunction> taken;
  for (const auto& [key, task] : state.tasks) {
    for (const Copy& other : task.copies) {
      if (key != own && copy.flow && other.flow && other.flow->address == copy.flow->address) {
        throw std::runtime_error(
            fmt::format("flow {} belongs to {}", to_text(copy.flow->address), to_text(key.job)));
      }
      numbers.insert(other.number);
      taken.insert(taken.end(), other.functions.begin(), other.functions.end());
    }
  }
  if (numbers.size() >= most_copies) {
    throw std::runtime_error(fmt::format("an agent holds at most {} tasks", most_copies));
  }
  for (const CardGrant& card : copy.placement().cards) {
    std::vector<VirtualFunction> free =
        card.queues > 0 ? site.idle_functions(card.name) : std::vector<VirtualFunction>{};
    std::erase_if(free, [&](const VirtualFunction& one) {
      return std::ranges::count(taken, one.address, &VirtualFunction::address) > 0;
    });
    if (std::ssize(free) < card.queues) {
      throw std::runtime_error(
          fmt::format("{} has {} free virtual functions, and the task needs {}", card.name,
                      free.size(), card.queues));
    }
    copy.functions.insert(copy.functions.end(), free.begin(), free.begin() + card.queues);
  }
  copy.cgroup = site.cgroup.empty() ? "" : site.cgroup + '/' + copy.id();
  for (const Nic* nic : nics_in(copy.placement(), site.nics)) {
    // A virtual function passes its parent's queues by, and has a limit of its own.
    if (!copy.cgroup.empty() && nic->link.shape && copy.functions.empty()) {
      copy.rates.push_back({nic->link.interface, nic->rate, copy.job().demand.resources.bandwidth,
                            copy.job().priority});
    }
  }
  // 0 is no class, and 1 is the link's own.
  do {
    copy.number = ++state.last_number;
  } while (copy.number < 2 || numbers.contains(copy.number));
  return copy;
}

}  // namespace weir::agent
