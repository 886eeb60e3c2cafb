#include "core/cluster/holds.hpp"

#include "core/model/lookup.hpp"

namespace weir {

void Holds::set(const JobKey& job, HeldRoom room) {
  if (const auto old = rooms_.extract(job)) {
    unindex(job, old.mapped());
  }
  if (!room.hold.places.empty()) {
    index(job, rooms_[job] = std::move(room));
  }
}

void Holds::index(const JobKey& job, const HeldRoom& room) {
  for (std::size_t place = 0; place < room.hold.places.size(); ++place) {
    const Placement& placement = room.hold.places[place];
    nodes_[placement.node][job].push_back(place);
    for (const LinkName& link : placement.links()) {
      if (link.shared) {
        shared_links_[link.name][job].push_back(place);
      }
    }
  }
  for (const BookingId booking : room.awaited) {
    awaiting_[booking].push_back(job);
  }
}

void Holds::unindex(const JobKey& job, const HeldRoom& room) {
  const auto leave = [&](std::map<std::string, Places>& index, const std::string& name) {
    if (const auto entry = index.find(name);
        entry != index.end() && entry->second.erase(job) > 0 && entry->second.empty()) {
      index.erase(entry);
    }
  };
  for (const Placement& placement : room.hold.places) {
    leave(nodes_, placement.node);
    for (const LinkName& link : placement.links()) {
      leave(shared_links_, link.name);
    }
  }
  for (const BookingId booking : room.awaited) {
    if (std::erase(awaiting_.at(booking), job); awaiting_.at(booking).empty()) {
      awaiting_.erase(booking);
    }
  }
}

const Holds::Places* Holds::on_node(const std::string& node) const {
  return lookup(nodes_, node);
}

const Holds::Places* Holds::on_shared_link(const std::string& link) const {
  return lookup(shared_links_, link);
}

const std::vector<JobKey>* Holds::awaiting(BookingId booking) const {
  return lookup(awaiting_, booking);
}

void Holds::reindex() {
  for (const auto& [job, room] : rooms_) {
    index(job, room);
  }
}

}  // namespace weir
