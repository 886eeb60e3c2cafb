// The settings that can change a decision. They reach the actors through a tick.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/lease.hpp"
#include "core/model/overflow.hpp"
#include "core/model/pool.hpp"
#include "core/model/rule.hpp"
#include "core/model/tariff.hpp"
#include "core/model/units.hpp"

namespace weir {

struct ChannelPolicy {
  Duration window = std::chrono::seconds{5};
  double smoothing = 0.4;  // Weight of one second of new readings; above 0, at most 1.
  Duration spike = std::chrono::milliseconds{200};
  Duration cycle = std::chrono::seconds{2};
  Duration stale_after = std::chrono::seconds{60};
  double overhead = 0;        // From 0, below 1.
  double isolation_loss = 0;  // From 0, below 1.
  double threshold = 0.01;    // The fraction by which a reading must move to make its row dirty.
  bool prediction = true;
  Duration lookahead = std::chrono::seconds{10};  // Of a forecast; `cycle` if that is longer.
  double burst_room = 0.2;  // Kept free for a task marked bursty, as a part of its bandwidth.

  bool operator==(const ChannelPolicy&) const = default;
};

struct PlacementPolicy {
  std::string policy = "packing";  // One of `placement_policies`.
  Duration ack_timeout = std::chrono::seconds{60};
  Duration backoff = std::chrono::seconds{1};  // After a first refusal; doubles with each further.
  Duration max_backoff = std::chrono::minutes{5};
  Duration remember_ended = std::chrono::hours{24};
  std::int64_t max_waiting_jobs = 1'000'000;
  std::int64_t tasks_per_tick = 10'000;            // Placements; the rest is carried over.
  Duration hold_after = std::chrono::seconds{60};  // A job that has waited so long may get a hold.
  std::int64_t max_holds = 4;                      // Of that kind, at once; 0 for none.
  std::string topology_label = "rack";  // What a gang prefers one value of, unless it says.
  Duration home_wait = std::chrono::minutes{10};  // Of a stateful task, for its own node.

  bool operator==(const PlacementPolicy&) const = default;
};

struct MigrationPolicy {
  bool enabled = true;
  Duration interval = std::chrono::seconds{5};  // Between correction passes; above zero.
  Duration step_timeout = std::chrono::seconds{30};
  Duration cooldown = std::chrono::seconds{60};
  /// For how long a task in trouble keeps freed bandwidth from new work; 0 for not at all.
  Duration claim = std::chrono::minutes{5};
  /// How much better than its limits a task's new place must be, as a part of them; below 1.
  double margin = 0.1;
  /// For the copy; but at most a tenth of the narrowest link that the task is on.
  BitsPerSecond copy_bandwidth{1'000'000'000};
  // Migrations under way at once.
  std::int64_t per_job = 2;
  std::int64_t per_link = 2;
  std::int64_t per_cluster = 32;
  std::int64_t drain_releases = 8;  // Tasks that a drain may release in one pass of a cluster.
  std::int64_t defrag_moves = 4;    // That may make room for one waiting job; 0 for none.

  bool operator==(const MigrationPolicy&) const = default;
};

struct PreemptionPolicy {
  bool enabled = true;
  Duration min_runtime = std::chrono::seconds{30};
  Duration grace = std::chrono::seconds{30};
  /// How soon after a change the jobs that found no victims look again; above zero.
  Duration interval = std::chrono::seconds{5};
  std::string victims = "cheapest";  // One of `victim_policies`.

  bool operator==(const PreemptionPolicy&) const = default;
};

struct ReconciliationPolicy {
  /// For how long a node's reports must differ from the ledger before Weir acts.
  Duration grace = std::chrono::seconds{30};
  Duration suspect_after = std::chrono::seconds{30};
  Duration lost_after = std::chrono::minutes{5};  // From the last report, like `suspect_after`.
  // No node is declared lost while more than this part of them, and at least so many, are suspect.
  double hold_fraction = 0.3;
  std::int64_t hold_nodes = 3;

  bool operator==(const ReconciliationPolicy&) const = default;
};

/// What a job that names the class gets, unless its submit says otherwise.
struct ServiceClass {
  std::string name;
  std::optional<Duration> max_delay;
  std::optional<double> max_loss;
  std::int32_t priority = 0;
  double burst_room = 0;  // Kept free for each task, as a part of its bandwidth.

  bool operator==(const ServiceClass&) const = default;
};

struct Policy {
  ChannelPolicy channel;
  PlacementPolicy placement;
  MigrationPolicy migration;
  std::vector<ServiceClass> service_classes;  // With distinct names.
  ReconciliationPolicy reconciliation;
  PreemptionPolicy preemption;
  std::vector<PoolSpec> pools;  // Sorted by path, and distinct. A parent need not be listed.

  std::vector<Lease> leases;  // Of those that select a node, the first that is open governs it.
  std::map<std::string, ZoneTable> zones;  // Those that the leases name. One that is absent is UTC.
  std::vector<HardRule> rules;
  std::vector<OverflowGroup> overflow;
  ObjectivesPolicy objectives;
  bool operator==(const Policy&) const = default;

  [[nodiscard]] bool leases_out(const std::string& cluster) const {
    return std::ranges::find(leases, cluster, &Lease::cluster) != leases.end();
  }
};

/// The names that `placement.policy` may take; the first is the default.
inline constexpr std::array<std::string_view, 5> placement_policies{
    "packing", "water-filling", "fgd", "best-fit", "least-allocated"};

/// The names that `preemption.victims` may take; the first is the default.
inline constexpr std::array<std::string_view, 2> victim_policies{"cheapest", "lowest-priority"};

}  // namespace weir
