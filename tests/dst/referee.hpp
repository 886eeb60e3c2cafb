// Judges each commit of a simulated shard against its input, and an engine that never fails.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "actors/engine.hpp"
#include "codec/decision_codec.hpp"
#include "tests/dst/broker.hpp"
#include "tests/engine/auditor.hpp"

namespace weir::dst {

class Breach : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every check throws Breach, but those of the auditor, which fail the test.
class Referee {
 public:
  Referee(const Broker& broker, Format format) : broker_(broker), format_(format) {}

  /// Returns what was decided, for the agents.
  Outcome check_tick(const JournalItem& item);
  void check_snapshot(const JournalItem& item);
  /// Of an owner that is about to decide this tick.
  void check_heir(Engine& engine, const Tick& tick);
  /// The journal as it stands must restore, from its latest snapshot and from its earliest.
  void check_restores();

  [[nodiscard]] bool all_input_is_taken() const;
  [[nodiscard]] const Tick& last() const { return last_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  void require(bool holds, const std::string& rule) const;

 private:
  void check_order(const Tick& tick);
  /// Returns the origins that the tick's rejects name.
  std::vector<std::string> check_published(const Tick& tick, const Outcome& outcome);
  void check_input(const JournalEntry& entry, std::vector<std::string> rejected);
  [[nodiscard]] std::string state();

  const Broker& broker_;
  Format format_;
  Engine engine_;
  test::Auditor auditor_;
  Tick last_{.epoch = 0};       // Without its events.
  std::uint64_t producer_ = 0;  // Of that tick.
  Policy policy_;
  std::vector<InputPosition> positions_;
  std::array<std::size_t, 3> taken_{};  // By partition.
  std::size_t published_ = 0;
};

}  // namespace weir::dst
