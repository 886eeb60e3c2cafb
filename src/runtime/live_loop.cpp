#include "runtime/live_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "codec/decision_codec.hpp"
#include "runtime/input_clock.hpp"
#include "runtime/intake.hpp"
#include "runtime/log.hpp"
#include "runtime/quarantine.hpp"
#include "runtime/recovery.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

/// How long a new owner waits for both inputs to arrive, so that a backlog is judged as a whole.
constexpr Duration warm_up = 3s;
constexpr Duration first_pause = 100ms;
constexpr Duration longest_pause = 10s;

/// A tick's step threw, so the engine is lost but the journal is sound.
class TickFailed : public EngineFailure {
 public:
  using EngineFailure::EngineFailure;
};

/// What a process remembers when it throws the engine away.
struct Experience {
  Quarantine quarantine;
  RejectAllowance allowance;
  LogThrottle reject_warnings;
  std::uint64_t last_committed = 0;
  Duration pause = first_pause;  // Before the next restore.
};

/// One epoch: from a take-over until a stop or a failure.
class Tenure {
 public:
  Tenure(const Config& config, const LivePorts& ports, Experience& experience)
      : config_(config), ports_(ports), experience_(experience), engine_(config.engine.threads) {}

  void take_over() {
    Recovery recovery{engine_};
    ports_.journal.take_over([&](std::string_view chunk) { recovery.read(chunk); });
    const JournalEnd end = recovery.finish();
    if (end.tick < experience_.last_committed) {
      throw JournalError(fmt::format("the journal ends at tick {}, but tick {} was committed",
                                     end.tick, experience_.last_committed));
    }
    header_ = {config_.kafka.prefix, end.epoch + 1, end.tick, end.now.wall};
    engine_clock_ = InputClock{end.now.engine};
    metrics_clock_ = InputClock{end.now.metrics};
    ports_.source.seek(end.positions);
    run_tick(config_.policy);
    started_ = ports_.clock.steady();
    last_caught_up_ = started_;
    log(Severity::info, fmt::format("ready: shard '{}', epoch {}, {} ticks restored", header_.shard,
                                    header_.epoch, end.tick));
  }

  void serve(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      gather();
      advance_clocks();
      if (!tick_is_due()) {
        ports_.source.wait();
        continue;
      }
      run_tick(std::nullopt);
      experience_.quarantine.passed(records_);
      experience_.pause = first_pause;
      records_.clear();
      record_bytes_ = 0;
    }
  }

 private:
  [[nodiscard]] bool full() const {
    const auto usual = static_cast<std::size_t>(config_.engine.events_per_tick);
    return records_.size() >= experience_.quarantine.limit(usual) ||
           record_bytes_ >= bytes_per_tick;
  }

  [[nodiscard]] bool warm(Input input) const {
    return ports_.clock.steady() - started_ >= warm_up ||
           ports_.source.progress(input).read_until >= started_;
  }

  /// Metrics get the room that events leave, and wait for the nodes that they speak of.
  void gather() {
    drain(Input::events);
    if (warm(Input::events)) {
      drain(Input::metrics);
    }
  }

  void drain(Input input) {
    while (!full()) {
      std::optional<Record> record = ports_.source.next(input);
      if (!record) {
        return;
      }
      if (record->resumed_at) {
        log(Severity::error,
            fmt::format("{}: {}", to_text(record->origin), describe_loss(*record)));
      }
      record_bytes_ += record->key.size() + record->bytes.size();
      records_.push_back(std::move(*record));
    }
  }

  void advance_clocks() {
    const Duration steady = ports_.clock.steady();
    engine_clock_.advance(steady, ports_.source.progress(Input::events));
    metrics_clock_.advance(steady, ports_.source.progress(Input::metrics));
    if (engine_clock_.running() && metrics_clock_.running()) {
      last_caught_up_ = steady;
    } else if (steady - last_caught_up_ >= LogThrottle::interval && !records_.empty() &&
               lag_warnings_.allows(steady)) {
      log(Severity::warning, engine_clock_.running()
                                 ? "behind on the metrics: no link turns stale until caught up"
                                 : "behind on the events: nothing times out until caught up");
    }
  }

  [[nodiscard]] bool tick_is_due() const {
    return full() || (!records_.empty() && warm(Input::events) && warm(Input::metrics)) ||
           wakeup_.at_once || engine_clock_.passed(wakeup_.engine) ||
           metrics_clock_.passed(wakeup_.metrics) || ports_.journal.disturbed();
  }

  void run_tick(std::optional<Policy> policy) {
    ++header_.tick;
    header_.time = std::max(header_.time, ports_.clock.wall());
    const Duration steady = ports_.clock.steady();
    Intake intake = take_in(records_, {.format = config_.kafka.format,
                                       .now = header_.time,
                                       .reject_budget = experience_.allowance.available(steady),
                                       .poisoned = experience_.quarantine.poisoned()});
    const auto tick = std::make_shared<const Tick>(
        Tick{.number = header_.tick,
             .epoch = header_.epoch,
             .now = {header_.time, engine_clock_.take(), metrics_clock_.take()},
             .policy = std::move(policy),
             .events = std::move(intake.events)});
    Outcome outcome = step(tick);
    JournalEntry entry{.tick = without_refused(*tick, outcome.refused),
                       .effects = std::move(outcome.effects),
                       .positions = ports_.source.positions(),
                       .engine_version = WEIR_VERSION};
    for (RefusedEvent& refused : outcome.refused) {
      const std::size_t record = intake.records.at(refused.index);
      intake.rejects.add(record, std::move(refused), to_text(records_[record].origin));
    }
    const std::vector<Decision> rejects =
        intake.rejects.decisions(tick->number, outcome.next_index);
    commit(entry, rejects, outcome.decisions);
    experience_.allowance.spend(steady, intake.rejects.count());
    warn_of(rejects, steady);
    wakeup_ = outcome.wakeup;
  }

  Outcome step(const std::shared_ptr<const Tick>& tick) {
    try {
      return ports_.step(engine_, tick);
    } catch (const EngineFailure& failure) {
      experience_.quarantine.failed(records_);
      const std::string input = records_.size() == 1 ? to_text(records_.front().origin)
                                                     : fmt::format("{} records", records_.size());
      throw TickFailed(fmt::format("the engine failed in tick {}, on {}: {}", tick->number, input,
                                   failure.what()));
    }
  }

  static Tick without_refused(const Tick& tick, const std::vector<RefusedEvent>& refused) {
    Tick kept{tick.number, tick.epoch, tick.now, tick.policy};
    auto next_refused = refused.begin();
    for (std::size_t index = 0; index < tick.events.size(); ++index) {
      if (next_refused != refused.end() && next_refused->index == index) {
        ++next_refused;
      } else {
        kept.events.push_back(tick.events[index]);
      }
    }
    return kept;
  }

  void commit(const JournalEntry& entry, const std::vector<Decision>& rejects,
              const std::vector<Decision>& decisions) {
    const std::vector<std::string> chunks = encode_journal_entry(entry);
    ports_.journal.begin();
    for (const std::string& chunk : chunks) {
      ports_.journal.append(chunk);
    }
    for (const auto* list : {&rejects, &decisions}) {
      for (const Decision& decision : *list) {
        ports_.journal.publish(decision_key(decision),
                               encode_decision(header_, decision, config_.kafka.format));
      }
    }
    ports_.journal.commit(entry.positions);
    experience_.last_committed = header_.tick;
  }

  /// A producer that writes the wrong format probably cannot read its rejects either.
  void warn_of(const std::vector<Decision>& rejects, Duration steady) {
    if (rejects.empty() || !experience_.reject_warnings.allows(steady)) {
      return;
    }
    const auto& first = std::get<Reject>(rejects.front().payload);
    log(Severity::warning,
        fmt::format("rejected {}: {}{}{} (the decisions have every reject)", first.origin,
                    first.field, first.field.empty() ? "" : ": ", first.message));
  }

  const Config& config_;
  const LivePorts& ports_;
  Experience& experience_;
  Engine engine_;
  DecisionHeader header_;  // Of the latest tick.
  Wakeup wakeup_;
  InputClock engine_clock_;
  InputClock metrics_clock_;
  std::vector<Record> records_;  // For the next tick.
  std::size_t record_bytes_ = 0;
  Duration started_{};
  Duration last_caught_up_{};
  LogThrottle lag_warnings_;
};

}  // namespace

void run_live(const Config& config, const LivePorts& ports, const std::stop_token& stop) {
  Experience experience;
  while (!stop.stop_requested()) {
    try {
      Tenure tenure{config, ports, experience};
      tenure.take_over();
      tenure.serve(stop);
    } catch (const Interrupted&) {
      return;
    } catch (const TickFailed& failure) {
      if (experience.quarantine.hopeless()) {
        throw;
      }
      log(Severity::error, fmt::format("{}; restoring from the journal", failure.what()));
    } catch (const CommitFailed& failure) {
      log(Severity::warning, fmt::format("{}; restoring from the journal", failure.what()));
      ports.clock.sleep(experience.pause);
      experience.pause = std::min(experience.pause * 2, longest_pause);
    }
  }
}

}  // namespace weir
