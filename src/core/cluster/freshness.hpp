// Which links were sampled once and have since fallen silent.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <set>
#include <utility>

#include "core/cluster/dirty.hpp"
#include "core/model/tick.hpp"

namespace weir {

class Freshness {
 public:
  /// A sample is as old as its own time says, so a late one does not pass for a fresh one.
  /// Once a link's traffic has been reported, only such reports count: a delay probe that outlives
  /// the traffic's collector must not keep an old reading alive.
  void hear(const LinkKey& link, const LinkSample& sample, WallTime measured,
            const Context& context, Dirty& dirty);
  void expire(const Context& context, Dirty& dirty);
  void forget(const LinkKey& link);

  [[nodiscard]] bool stale(const LinkKey& link) const;
  [[nodiscard]] bool reports_traffic(const LinkKey& link) const;
  // On the metrics clock.
  /// Of the last sample that counted, if there has been one.
  [[nodiscard]] std::optional<Duration> age(const LinkKey& link, EngineTime now) const;
  [[nodiscard]] std::optional<EngineTime> next_expiry(const Context& context) const;

  WEIR_FIELDS(links_)
  void reindex();

 private:
  struct Entry {
    EngineTime heard;  // On the metrics clock.
    bool stale = false;
    bool has_traffic = false;

    WEIR_FIELDS(heard, stale, has_traffic)
  };

  absl::flat_hash_map<LinkKey, Entry> links_;
  std::set<std::pair<EngineTime, LinkKey>> fresh_;
};

}  // namespace weir
