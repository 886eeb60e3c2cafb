// One epoch of a shard: its owner turns records into ticks, until it stops, fails or is relieved.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "codec/decision_codec.hpp"
#include "runtime/gathering.hpp"
#include "runtime/input_clock.hpp"
#include "runtime/intake.hpp"
#include "runtime/live_loop.hpp"
#include "runtime/log.hpp"
#include "runtime/quarantine.hpp"
#include "runtime/recovery.hpp"
#include "runtime/rejects.hpp"
#include "runtime/scribe.hpp"
#include "runtime/wall_clock.hpp"

namespace weir {

/// A tick's step threw, so the engine is lost but the journal is sound.
class TickFailed : public EngineFailure {
 public:
  using EngineFailure::EngineFailure;
};

/// What a process remembers when it throws the engine away.
struct Experience {
  Quarantine quarantine;
  std::map<std::string, RejectAllowance> allowances;  // By sender.
  LogThrottle reject_warnings;
  WallClock wall;
  std::uint64_t last_committed = 0;  // By anyone.
  int setbacks = 0;                  // Fences and failed commits since the last ordinary tick.
  /// The last reading of the policy whose fault was published, if that tick was committed.
  std::optional<std::uint64_t> faulty_reading;
  std::uint64_t faulty_reading_tick = 0;
};

/// What an owner starts from, once it has claimed the journal.
struct Inheritance {
  Engine& engine;
  JournalEnd end;
  SnapshotPlan snapshots;
  std::int64_t position = 0;  // The end of the journal.
  bool borrowed = false;      // The state comes from another journal, so this one lacks it.
};

class Tenure {
 public:
  Tenure(const Config& config, const LivePorts& ports, Experience& experience,
         Inheritance inheritance);

  /// Returns when asked to stop, or when the mandate is gone.
  void serve(const std::stop_token& stop);

 private:
  using Wanted = PolicySource::Wanted;

  void begin_epoch();
  void advance_clocks();
  void watch_journal();
  [[nodiscard]] std::shared_ptr<const Wanted> wanted_now() const;
  [[nodiscard]] const Policy& policy_of(const Wanted& wanted) const;
  [[nodiscard]] bool has_new_fault(const Wanted& wanted) const;
  [[nodiscard]] bool tick_is_due(const Wanted& wanted) const;

  void run_tick(const Wanted& wanted, bool states_policy);
  std::shared_ptr<Tick> next_tick(std::optional<Policy> policy, std::vector<Event> events);
  Outcome step(const std::shared_ptr<const Tick>& tick);
  void write_tick(const JournalEntry& entry, const std::vector<Decision>& rejects,
                  const std::vector<Decision>& decisions);
  void take_snapshot();
  /// Of what has been written, if anything has.
  void commit();
  void warn_of(const std::vector<Decision>& rejects, Duration steady);

  const Config& config_;
  const LivePorts& ports_;
  Experience& experience_;
  Engine& engine_;
  JournalEnd end_;  // Of the latest tick that has been written.
  SnapshotPlan snapshots_;
  Scribe scribe_;
  bool borrowed_;
  bool after_snapshot_ = false;
  Wakeup wakeup_;
  InputClock engine_clock_;
  InputClock metrics_clock_;
  Scopes scopes_;
  std::string address_;  // As the journal has it.
  Gathering gathering_;
  std::vector<Event> own_acks_;  // Of a shadow, for the next tick.
  Duration last_caught_up_{};
  Duration last_watched_{};
  std::int64_t watched_end_ = 0;
  std::optional<std::int64_t> gone_before_;  // A loss that the next snapshot is to mend.
  LogThrottle lag_warnings_;
};

/// For a journal that no longer holds a tick which this process knows to be committed.
JournalError journal_replaced(const JournalLog& journal, std::int64_t end, std::uint64_t committed);

}  // namespace weir
