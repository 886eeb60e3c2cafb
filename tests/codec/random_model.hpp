// Valid events, effects and decisions of every kind, drawn from a seed.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "codec/journal_codec.hpp"

namespace weir {

class RandomModel {
 public:
  explicit RandomModel(std::uint64_t seed) : bits_{seed} {}

  /// From 0 to `most`.
  std::int64_t up_to(std::int64_t most);
  Event event();
  Decision decision();
  JournalEntry entry();
  /// Flips, drops, repeats or inserts a few bytes.
  std::string damage(std::string bytes);

 private:
  template <typename Value>
  std::optional<Value> maybe(Value value) {
    return flag() ? std::optional{value} : std::nullopt;
  }
  template <typename Enum>
  Enum any_to(Enum last) {
    return static_cast<Enum>(up_to(static_cast<std::int64_t>(last)));
  }

  bool flag() { return up_to(1) == 1; }
  std::int32_t small() { return static_cast<std::int32_t>(up_to(999)); }
  std::int64_t amount();
  double fraction();
  Duration duration();
  WallTime wall() { return WallTime{duration()}; }
  EngineTime engine() { return EngineTime{duration()}; }
  std::string name();
  std::string name_or_none() { return flag() ? name() : ""; }
  JobKey key() { return {name(), name_or_none()}; }
  AttemptId attempt() { return {small(), small() + 1, small()}; }
  AttemptId published_attempt() { return {small(), small() + 1}; }
  DecisionId id() { return {bits_(), static_cast<std::uint32_t>(bits_())}; }
  Labels labels();
  std::vector<Taint> taints();
  void constrain(Demand& demand);
  Layout layout();
  void fit_to_kind(JobSpec& job);
  HostResources host();
  std::shared_ptr<const NodeSpec> node();
  SharedLinkSpec link() { return {name(), name(), {std::max<std::int64_t>(amount(), 1)}}; }
  Resources resources();
  std::shared_ptr<const JobSpec> job();
  Sample sample();
  Report report();
  Placement placement();
  Placement published_placement();
  Peers peers();
  Hold hold();
  PoolSpec pool();
  JobStatus status();
  std::shared_ptr<const JobSpec> admitted_job();
  Policy policy();
  std::vector<Change> one_of_each_change();
  // In random_lending.cpp.
  Tariff tariff();
  Units units();
  NodeTemplate node_template();
  Loan loan();
  Rental rental();
  Policy with_lending(Policy policy);

  std::mt19937_64 bits_;
  int names_ = 0;
};

}  // namespace weir
