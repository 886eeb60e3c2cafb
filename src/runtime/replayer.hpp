// Cuts a sequence of events into ticks by the events' own times, and runs them. It does no I/O.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "actors/engine.hpp"
#include "runtime/rejects.hpp"

namespace weir {

/// A sample stamped further ahead of a replay's clock than this is rejected.
inline constexpr std::chrono::hours max_sample_lead{24};

struct ReplaySettings {
  Policy policy;
  std::size_t events_per_tick = 10'000;
  /// Confirm every command in the next tick, at the same time. Pings wait until none is left.
  bool auto_ack = false;
};

/// Events of one time form one tick. An event with no time, or an earlier one, joins the open tick.
/// Timers between two times fire at their own; none fires after the last.
class Replayer {
 public:
  /// Called after each tick. It must not call the replayer.
  using Observer =
      std::function<void(const std::shared_ptr<const Tick>&, const Outcome&, const Rejects&)>;

  /// The engine must be new, and must outlive the replayer.
  Replayer(Engine& engine, ReplaySettings settings, Observer observer);

  /// Takes the next line: an event, or why it is none. Runs the ticks that the line closes.
  /// `line` rises from call to call; left out, it is one more than the last.
  void add(std::variant<Event, Reject> content, std::optional<std::uint64_t> line = std::nullopt);

  /// Runs the open tick, and all that follows from it at the same time. Call it after the last
  /// line. Lines may still follow.
  void flush();

 private:
  struct Line {
    std::uint64_t number = 0;
    std::variant<Event, Reject> content;
  };

  struct OpenTick {
    std::vector<Event> events;
    std::vector<std::uint64_t> lines;  // Of each event; auto-acks have none.
    Rejects rejects;
  };

  void take_before_clock(Line line);
  void start_clock(WallTime time);
  void take(Line line);
  void advance_to(WallTime time);
  void close_tick();
  void run_open_ticks();
  static OpenTick take_pings(OpenTick& tick);
  void run_tick(OpenTick content);
  [[nodiscard]] std::optional<WallTime> next_timer() const;

  Engine& engine_;
  ReplaySettings settings_;
  Observer observer_;

  /// The wall time at which the engine's clocks read 0. Unset until a line gives a time.
  std::optional<WallTime> origin_;
  WallTime now_;
  /// When the first time is a sample's, there is no clock to judge it by. The lines from that one
  /// on wait here for a second opinion.
  std::vector<Line> held_;

  std::optional<OpenTick> open_;
  Wakeup wakeup_;
  std::uint64_t last_line_ = 0;
  std::uint64_t last_tick_ = 0;
};

}  // namespace weir
