// The validated input of the engine.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <algorithm>
#include "core/model/decision.hpp"
#include "core/model/job.hpp"
#include "core/model/tariff.hpp"
#include "core/model/topology.hpp"

namespace weir {

// In a sample an absent field says nothing. Every number is finite and not negative.

struct LinkSample {
  std::string name;
  std::optional<BitsPerSecond> used;  // The busier direction, Weir's own tasks included.
  std::optional<double> loss;         // Fraction of packets, 0 to 1.
  std::optional<Duration> delay;
  std::optional<bool> healthy;
  std::optional<Bytes> queue;  // The backlog waiting to be sent.

  bool operator==(const LinkSample&) const = default;
};

struct CardSample {
  std::string name;
  std::optional<double> utilization;  // 0 to 1.
  std::optional<bool> healthy;

  bool operator==(const CardSample&) const = default;
};

struct TaskSample {
  JobKey job;  // An empty run stands for any run of that job.
  std::int32_t task = 0;
  std::optional<BitsPerSecond> used;

  bool operator==(const TaskSample&) const = default;
};

/// The part of the time in which some task of a host was stalled for want of each, 0 to 1.
struct Pressure {
  std::optional<double> cpu;
  std::optional<double> memory;
  std::optional<double> io;

  bool operator==(const Pressure&) const = default;
};

struct Sample {
  std::string node;  // Empty for a report of shared links alone.
  std::vector<LinkSample> links;
  std::vector<CardSample> cards;
  std::vector<TaskSample> tasks;
  std::optional<Milli> cpu_used;
  std::optional<Bytes> memory_used;
  std::optional<bool> healthy;  // Of the node.
  Pressure pressure;            // On a node that lends, it protects the owner.

  bool operator==(const Sample&) const = default;
};

struct SetNode {
  std::shared_ptr<const NodeSpec> node;
};

struct RemoveNode {
  std::string name;
};

struct SetLink {
  SharedLinkSpec link;
};

struct RemoveLink {
  std::string name;
};

struct Submit {
  std::shared_ptr<const JobSpec> job;
};

struct Ack {
  DecisionId decision;
  std::string error;  // Not empty: the node refuses the command.
  bool pending = false;
};

struct Finish {
  JobKey job;
  std::optional<std::int32_t> task;
  std::optional<std::int32_t> attempt;
  std::string error;
};

struct Cancel {
  JobKey job;
};

/// Takes a job back to the tasks that it had before its last upgrade.
struct Rollback {
  JobKey job;
};

struct Ping {
  std::string text;
};

/// The events `drain` and `undrain`.
struct Drain {
  std::string node;
  std::string card;  // Empty for the whole node.
  bool undo = false;
};

/// The events `pause_migration` and `resume_migration`.
struct PauseMigration {
  bool paused = true;
};

struct ReportedTask {
  JobKey job;
  std::int32_t task = 0;
  std::int32_t attempt = 1;
  bool ended = false;
  std::string error;  // Of one that has ended; empty for success.

  bool operator==(const ReportedTask&) const = default;
};

/// A node's sign of life.
struct Report {
  std::string node;
  /// All of Weir's tasks on the node, each attempt once. None in a bare heartbeat.
  std::optional<std::vector<ReportedTask>> tasks;

  bool operator==(const Report&) const = default;
};

/// The rates that it leaves out stay as they were.
struct SetTariff {
  std::string cluster;
  Tariff tariff;
};

/// What a service has to carry now, in the unit of its `scale`.
struct JobLoad {
  JobKey job;
  double value = 0;
};

struct Event {
  std::optional<WallTime> time;
  /// With no payload, an event only moves a replay's clock.
  std::variant<std::monostate, SetNode, RemoveNode, SetLink, RemoveLink, Sample, Submit, Ack,
               Finish, Cancel, Ping, Drain, PauseMigration, Report, Rollback, SetTariff, JobLoad>
      payload;
  /// For a submit, cancel, rollback or load from a team's topic or token: the pool that binds it.
  std::string scope;

  /// When its reading was taken, which is never after `now`.
  [[nodiscard]] WallTime measured(WallTime now) const { return std::min(time.value_or(now), now); }
};

}  // namespace weir
