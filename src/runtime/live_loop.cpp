#include "runtime/live_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "runtime/tenure.hpp"

namespace weir {
namespace {

constexpr Duration first_pause = std::chrono::milliseconds{100};
constexpr Duration longest_pause = std::chrono::seconds{10};
/// How often a standby makes sure that the journal is still the one that it has been reading.
constexpr Duration standby_check_interval = std::chrono::seconds{10};

/// A trim has overtaken a reader, which must start again from a later snapshot.
class Overtaken : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void show_stance(const LivePorts& ports, Stance stance) {
  if (ports.audience != nullptr) {
    ports.audience->take_stance(stance, {});
  }
}

/// Resigns on every way out.
class Office {
 public:
  explicit Office(const LivePorts& ports) : ports_(ports) {}
  ~Office() {
    show_stance(ports_, Stance::restoring);
    ports_.journal.resign();
    if (ports_.telemetry != nullptr) {
      ports_.telemetry->end();
    }
    if (ports_.supervisor != nullptr) {
      ports_.supervisor->end();
    }
  }
  Office(const Office&) = delete;
  Office& operator=(const Office&) = delete;

 private:
  const LivePorts& ports_;
};

/// Runs something that reads the journal, and tells a trim under way from a fault.
template <typename Read>
void reading(JournalLog& journal, Read read) {
  const std::int64_t first = journal.extent().first;
  try {
    read();
  } catch (const NewerFormat&) {
    throw;
  } catch (const JournalError& error) {
    const std::int64_t now_first = journal.extent().first;
    if (now_first <= first) {
      throw;
    }
    throw Overtaken(
        fmt::format("the journal has been trimmed up to {} while this process read it ({})",
                    journal.describe(now_first), error.what()));
  }
}

/// The life of one engine: as a standby until the mandate comes, and then as the owner.
class Term {
 public:
  Term(const Config& config, const LivePorts& ports, Experience& experience,
       const std::stop_token& stop)
      : config_(config), ports_(ports), experience_(experience), stop_(stop) {}

  void run() {
    // Most of the journal is read before the claim, so that an owner is not relieved by a process
    // that cannot restore.
    show_stance(ports_, Stance::restoring);
    reading(ports_.journal, [&] {
      own_ = std::make_unique<Replica>(ports_.journal, config_.engine.threads, ports_.audience);
      stand_by();
    });
    const Office office{ports_};
    const std::int64_t claimed = ports_.journal.claim();
    reading(ports_.journal, [&] { catch_up(claimed); });
    own_->history().require_whole();
    Tenure{config_, ports_, experience_, inherit(claimed)}.serve(stop_);
    if (!stop_.stop_requested()) {
      log(Severity::info, "resigning: the shard is no longer this process's to serve");
    }
  }

 private:
  /// Returns with the mandate held, and all read that was there a moment ago.
  void stand_by() {
    for (bool announced = false;; announced = true) {
      const Extent extent = ports_.journal.extent();
      if (extent.end < ports_.journal.position()) {
        throw journal_replaced(ports_.journal, extent.end, own_->end().tick);
      }
      own_->history().forget_before(extent.first);
      catch_up(extent.end);
      if (ports_.mandate.held()) {
        return;
      }
      if (!announced) {
        show_stance(ports_, Stance::standby);
        log(Severity::info, fmt::format("standby: shard '{}', following from tick {}",
                                        config_.kafka.prefix, own_->end().tick));
      }
      const Duration next_check = ports_.clock.steady() + standby_check_interval;
      while (!ports_.mandate.held() && ports_.clock.steady() < next_check) {
        if (stop_.stop_requested()) {
          throw Interrupted{};
        }
        own_->follow();
        experience_.last_committed = own_->end().tick;
        experience_.wall.advance(ports_.clock.wall(), ports_.clock.steady());
      }
    }
  }

  void catch_up(std::int64_t end) {
    own_->catch_up(end, stop_);
    if (own_->end().tick < experience_.last_committed) {
      throw journal_replaced(ports_.journal, end, experience_.last_committed);
    }
    experience_.last_committed = own_->end().tick;
  }

  Inheritance inherit(std::int64_t position) {
    if (own_->end().tick > 0 || ports_.watched == nullptr) {
      return {own_->engine(), own_->end(), own_->history().snapshots(), position};
    }
    JournalLog& watched = *ports_.watched;
    reading(watched, [&] {
      own_ = std::make_unique<Replica>(watched, config_.engine.threads, ports_.audience);
      own_->catch_up(watched.extent().end, stop_);
    });
    log(Severity::info, fmt::format("shadowing '{}' from its tick {}",
                                    config_.shadow.of.value_or(""), own_->end().tick));
    return {own_->engine(), own_->end(), {}, position, own_->end().tick > 0};
  }

  const Config& config_;
  const LivePorts& ports_;
  Experience& experience_;
  const std::stop_token& stop_;
  std::unique_ptr<Replica> own_;
};

/// Only the journal can say what became of the last transaction, and only the group who owns it.
void step_back(const std::exception& cause, const LivePorts& ports, Experience& experience) {
  log(Severity::warning, fmt::format("{}; restoring from the journal", cause.what()));
  ports.mandate.doubt();
  constexpr int most_doublings = 10;
  const int doublings = std::min(experience.setbacks++, most_doublings);
  ports.clock.sleep(std::min(first_pause * (1 << doublings), longest_pause));
}

}  // namespace

void run_live(const Config& config, const LivePorts& ports, const std::stop_token& stop) {
  const LogSubject subject{config.kafka.prefix};
  Experience experience;
  while (!stop.stop_requested()) {
    try {
      Term{config, ports, experience, stop}.run();
    } catch (const Interrupted&) {
      return;
    } catch (const Overtaken& overtaken) {
      log(Severity::warning,
          fmt::format("{}; starting again from the latest snapshot", overtaken.what()));
    } catch (const TickFailed& failure) {
      if (experience.quarantine.hopeless()) {
        throw;
      }
      log(Severity::error, fmt::format("{}; restoring from the journal", failure.what()));
    } catch (const CommitFailed& failure) {
      step_back(failure, ports, experience);
    } catch (const Fenced& fenced) {
      step_back(fenced, ports, experience);
    }
  }
}

}  // namespace weir
