// A tick is the engine's whole input, and an outcome its whole output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/decision.hpp"
#include "core/model/effect.hpp"
#include "core/model/event.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// The clocks at one tick. None of them runs backwards from one tick to the next.
struct Moment {
  WallTime wall;
  /// Runs only while the events are caught up. Acks, back-offs and `max_wait` count on it.
  EngineTime engine;
  /// Runs only while the metrics are caught up. Staleness counts on it.
  EngineTime metrics;

  bool operator==(const Moment&) const = default;

  WEIR_FIELDS(wall, engine, metrics)
};

struct Tick {
  std::uint64_t number = 0;  // From 1, with no gaps.
  std::uint64_t epoch = 1;   // Rises each time that a process takes the shard over.
  Moment now;
  /// Where set, the policy from this tick on. Until one is set, the defaults hold.
  std::optional<Policy> policy;
  std::vector<Event> events;
  /// A snapshot leaves out which waiting classes are set aside, so this tick tries them all.
  bool after_snapshot = false;
};

/// An event that is well formed, but that the engine's state rules out. It changed nothing.
struct RefusedEvent {
  std::size_t index = 0;  // Into the tick's events.
  JobKey job;
  std::string field;
  std::string message;
};

/// When the engine needs its next tick if no event comes.
struct Wakeup {
  bool at_once = false;               // Work was carried over.
  std::optional<EngineTime> engine;   // The first timer, on `Moment::engine`.
  std::optional<EngineTime> metrics;  // The first link to turn stale, on `Moment::metrics`.
};

struct NodeNews;

struct Outcome {
  std::vector<Effect> effects;
  /// The public projection of the effects, pongs last. Holds no Reject.
  std::vector<Decision> decisions;
  std::vector<RefusedEvent> refused;  // In the order of the events.
  /// The first `DecisionId::index` of this tick that is unused. Rejects are numbered from here.
  std::uint32_t next_index = 0;
  Wakeup wakeup;
  /// The readings that nodes published, for a mirror. Null where there are none.
  std::shared_ptr<const NodeNews> node_news;
};

/// What each owner of state is told of the tick in progress.
struct Context {
  std::uint64_t tick = 0;
  Moment now;
  std::shared_ptr<const Policy> policy;
  bool migration_paused = false;
  EngineTime attention;                   // Runs only while both inputs are caught up.
  std::shared_ptr<const RateBook> rates;  // Null before the first tariff.
};

/// The engine's state laid open, for tests and debugging. It costs the size of the state.
struct Inspection {
  /// The whole ledger as text, a fact a line, in a canonical order.
  std::string ledger;
  /// Broken invariants, such as a matrix cell that differs from a full rebuild. Empty when sound.
  std::vector<std::string> faults;
};

}  // namespace weir
