// Submits numbered jobs, plays their executors, and checks that each is decided exactly once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/random.hpp"
#include "tests/bench/kafka/shard.hpp"

namespace weir::bench {

/// The record of a job of one task, which is dropped unless it fits at once.
std::string submit_record(std::size_t number, const Demand& demand);
std::size_t number_of(const std::string& job);

/// From a quarter of a card to two cards, with CPU and memory.
Demand random_demand(PortableRandom& random);

class Executors {
 public:
  enum class Work : bool { lasts, ends_at_once };

  Executors(Producer& events, Work work) : events_(events), work_(work) {}

  /// Acks a `place`. Throws if the decision does not follow from those before it.
  void take(const v1::Decision& decision);

  [[nodiscard]] std::size_t placed() const { return placed_; }
  /// The jobs that have come as far as they are going to.
  [[nodiscard]] std::size_t settled() const { return settled_; }

 private:
  enum class Stage : std::uint8_t { submitted, placed, running, over };

  void advance(const std::string& job, Stage from, Stage to);

  Producer& events_;
  Work work_;
  std::vector<Stage> stages_;  // By number.
  std::size_t placed_ = 0;
  std::size_t settled_ = 0;
};

}  // namespace weir::bench
