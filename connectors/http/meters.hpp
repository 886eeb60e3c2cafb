// Prometheus metrics. Every label is a shard, a configured pool or one of a fixed list.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "connectors/http/message.hpp"
#include "view/board.hpp"

namespace weir::http {

/// The shallowest are taken first.
inline constexpr std::size_t most_metered_pools = 200;

/// What the process has counted. Safe from any thread.
class Meters {
 public:
  Meters();

  prometheus::Registry& registry() { return registry_; }
  void count_request(std::string_view route, Code code);

 private:
  prometheus::Registry registry_;
};

/// Each is counted by the shard's owner alone, so a sum over processes counts it once.
class ShardMeters {
 public:
  ShardMeters(Meters& meters, std::string shard);

  void set_owner(bool owner) { owner_.Set(owner ? 1 : 0); }
  void pulse(bool events, bool metrics);
  void note_commit(Duration took);
  void note_telemetry(std::string_view outcome, std::uint64_t points);
  void note_cluster(const std::string& cluster, std::optional<bool> current);
  void note_call(const std::string& cluster, int status, std::uint64_t calls);
  void note_snapshot(Duration took, std::size_t bytes);

  // These two are for one thread.
  void count_input(const CommittedTick& committed);
  /// Of the board's last tick.
  void count_decisions(const view::Board& board);

 private:
  using Counters = std::vector<prometheus::Counter*>;

  prometheus::Gauge& gauge(const std::string& name, const std::string& help,
                           prometheus::Labels labels = {});
  prometheus::Counter& counter(const std::string& name, const std::string& help,
                               prometheus::Labels labels = {});
  prometheus::Histogram& seconds(const std::string& name, const std::string& help);
  prometheus::Counter& events_of(const Event& event);

  prometheus::Registry& registry_;
  std::string shard_;
  prometheus::Gauge& owner_;
  prometheus::Gauge& epoch_;
  prometheus::Gauge& tick_;
  prometheus::Gauge& loop_time_;
  prometheus::Gauge& events_caught_up_;
  prometheus::Gauge& metrics_caught_up_;
  prometheus::Gauge& snapshot_seconds_;
  prometheus::Gauge& snapshot_bytes_;
  prometheus::Histogram& tick_seconds_;
  prometheus::Histogram& commit_seconds_;
  prometheus::Counter& rejected_;
  std::map<std::string, prometheus::Counter*> events_;
  // As their enumerations are numbered.
  Counters decisions_;
  Counters releases_;
  Counters steps_;
};

/// The state of the shards that this process owns, as one scrape finds it. Safe from any thread.
class Scrape {
 public:
  void add(const std::string& shard, view::Board& board);
  /// With what the process has counted.
  [[nodiscard]] Response finish(Meters& meters);

 private:
  void set(const std::string& name, const std::string& help, const prometheus::Labels& labels,
           double value);
  void add_jobs(const std::string& shard, view::Board& board);
  void add_fleet(const std::string& shard, view::Board& board);
  void add_pools(const std::string& shard, view::Board& board);
  void add_lending(const std::string& shard, view::Board& board);

  prometheus::Registry registry_;
};

}  // namespace weir::http
