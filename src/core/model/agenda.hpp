// At most one time for each key, in the order of the times.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace weir {

template <typename Key, typename Time>
class Agenda {
 public:
  /// With no time, the key leaves.
  void set(const Key& key, std::optional<Time> time) {
    if (const auto old = times_.extract(key)) {
      order_.erase({old.mapped(), key});
    }
    if (time) {
      times_[key] = *time;
      order_.emplace(*time, key);
    }
  }

  /// Removes the keys whose time is no later than `now`, and returns them, the earliest first.
  std::vector<Key> take_due(Time now) {
    std::vector<Key> due;
    while (!order_.empty() && order_.begin()->first <= now) {
      set(due.emplace_back(order_.begin()->second), std::nullopt);
    }
    return due;
  }

  [[nodiscard]] std::optional<Time> first() const {
    return order_.empty() ? std::nullopt : std::optional{order_.begin()->first};
  }

 private:
  std::map<Key, Time> times_;
  std::set<std::pair<Time, Key>> order_;
};

}  // namespace weir
