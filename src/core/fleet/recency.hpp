// The latest `time` seen for each node, link and job, so that a late event cannot undo a newer one.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "core/model/tick.hpp"

namespace weir {

class Recency {
 public:
  /// A name is forgotten between one and two of these after its last event.
  static constexpr Duration memory = std::chrono::hours{1};

  enum class Subject : std::uint8_t { node, link, job, removed_node, removed_link, drain, pause };
  using Key = std::pair<Subject, JobKey>;

  /// Notes an event. Returns false if a later one has been seen; one without a time always counts.
  bool admit(Key key, std::optional<WallTime> time, const Moment& now);
  [[nodiscard]] bool knows(const Key& key) const { return entries_.contains(key); }
  /// Whether an event with a later time has been seen.
  [[nodiscard]] bool outdates(const Key& key, std::optional<WallTime> time) const;
  void forget_old(EngineTime now);

  WEIR_FIELDS(entries_, reviews_)

 private:
  struct Entry {
    WallTime latest;
    EngineTime seen;

    WEIR_FIELDS(latest, seen)
  };

  absl::flat_hash_map<Key, Entry> entries_;
  std::set<std::pair<EngineTime, Key>> reviews_;  // One for each entry.
};

}  // namespace weir
