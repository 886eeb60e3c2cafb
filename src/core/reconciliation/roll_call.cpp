#include "core/reconciliation/roll_call.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <tuple>

#include "core/job/pauses.hpp"
#include "core/model/lookup.hpp"

namespace weir {
namespace {

constexpr std::string_view given_up = "it was given up when the node was lost";
constexpr std::string_view unbooked = "the node lists it, but it has no booking there";

/// An attempt as a node knows it: both ends of a migration have the same name.
using AttemptName = std::tuple<std::string_view, std::string_view, std::int32_t, std::int32_t>;

AttemptName attempt_name(const JobKey& job, AttemptId id) {
  return {job.name, job.run, id.task, id.attempt};
}

AttemptName attempt_name(const ReportedTask& task) {
  return attempt_name(task.job, {task.task, task.attempt});
}

LivenessSet taken_back(const NodeAccount& node) {
  return {node.spec->name, Liveness::alive,
          fmt::format("node {} is taken back, and takes work", node.spec->name)};
}

}  // namespace

/// One list against one node's bookings. A doubt that the list does not renew is over.
class RollCall::Comparison {
 public:
  Comparison(const NodeAccount& node, const std::vector<ReportedTask>& tasks, const Roll& roll,
             Since now)
      : node_(node), tasks_(tasks), before_(roll.doubts), made_(roll.made), now_(now) {
    listed_.reserve(tasks.size());
    for (const ReportedTask& task : tasks) {
      listed_.emplace(attempt_name(task), &task);
    }
  }

  /// What is being released or moved may be listed or not: its commands will settle that.
  void check(const Booking& booking, std::vector<Finding>& findings) {
    const JobKey& job = booking.job->key;
    const AttemptName name = attempt_name(job, booking.attempt);
    booked_.insert(name);
    if (booking.releasing) {
      return;
    }
    const auto* const* entry = lookup(listed_, name);
    const bool listed = entry != nullptr;
    if (listed && (*entry)->ended) {
      findings.push_back(ending(**entry, booking.attempt));
    } else if (booking.role == Role::settled && booking.confirmed != listed) {
      const Doubt* old = lookup(before_, std::pair{job, booking.attempt});
      const bool same = old != nullptr && old->booking == booking.id && old->listed == listed;
      Doubt doubt = same ? *old : Doubt{booking.id, listed, now_};
      if (!listed && !doubt.gone && made_ >= doubt.since.wall && now_.wall > doubt.since.wall) {
        doubt = {.booking = booking.id, .since = now_, .gone = true};
      }
      doubts_[{job, booking.attempt}] = doubt;
    }
  }

  /// Call it after every booking has been checked.
  Doubts close(std::vector<Finding>& findings) {
    std::vector<const ReportedTask*> newcomers;
    std::size_t strays = 0;
    for (const ReportedTask& task : tasks_) {
      if (booked_.contains(attempt_name(task))) {
        continue;
      }
      const AttemptId id{task.task, task.attempt};
      if (task.ended) {
        // Work that succeeded while its node was lost need not run again.
        if (node_.liveness == Liveness::returning) {
          findings.push_back(ending(task, id));
        }
      } else if (const auto old = before_.find({task.job, id});
                 old != before_.end() && old->second.booking == 0) {
        doubts_.insert(*old);
        ++strays;
      } else {
        newcomers.push_back(&task);
      }
    }
    newcomers.resize(std::min(newcomers.size(), strays_per_node - strays));
    for (const ReportedTask* task : newcomers) {
      doubts_[{task->job, {task->task, task->attempt}}] = {.listed = true, .since = now_};
    }
    return std::move(doubts_);
  }

 private:
  [[nodiscard]] Finding ending(const ReportedTask& task, AttemptId id) const {
    return {task.job, id, node_.spec->name, Finding::Kind::ended, task.error};
  }

  const NodeAccount& node_;
  const std::vector<ReportedTask>& tasks_;
  const Doubts& before_;
  WallTime made_;
  Since now_;
  absl::flat_hash_map<AttemptName, const ReportedTask*> listed_;
  absl::flat_hash_set<AttemptName> booked_;
  Doubts doubts_;
};

void RollCall::hear(const ClusterLedger& ledger, const NodeAccount& node, const Event& event,
                    const Context& context) {
  const auto& tasks = std::get<Report>(event.payload).tasks;
  if (!tasks) {
    // A node that has never listed its tasks has no more than this to say on its return.
    if (node.liveness == Liveness::returning && !rolls_.contains(node.id)) {
      heard_.insert(node.id);
    }
    return;
  }
  const Since now{context.attention, context.now.wall};
  const WallTime made = std::min(event.time.value_or(now.wall), now.wall);
  Roll& roll = rolls_[node.id];
  if (made <= roll.made && made < now.wall) {
    return;  // A repeat, or overtaken by a later list.
  }
  roll.made = made;
  heard_.insert(node.id);

  Comparison comparison(node, *tasks, roll, now);
  for (const BookingId id : node.bookings) {
    comparison.check(ledger.booking(id), conclusions_.findings);
  }
  roll.doubts = comparison.close(conclusions_.findings);
  const bool empty = node.liveness == Liveness::returning && roll.doubts.empty();
  roll.empty = empty ? std::optional{roll.empty.value_or(now)} : std::nullopt;
}

RollCall::Conclusions RollCall::conclude(const ClusterLedger& ledger, const Context& context) {
  for (const NodeId id : std::exchange(heard_, {})) {
    if (Roll* roll = lookup(rolls_, id)) {
      judge(ledger.node(id), *roll, context);
    } else {
      conclusions_.changes.emplace_back(JobKey{}, taken_back(ledger.node(id)));
    }
  }
  return std::exchange(conclusions_, {});
}

void RollCall::judge(const NodeAccount& node, Roll& roll, const Context& context) {
  const Duration grace = context.policy->reconciliation.grace;
  const std::string& name = node.spec->name;
  // Nothing is placed on a returning node, so no command can be racing with its list.
  const bool returning = node.liveness == Liveness::returning;
  for (auto& [key, doubt] : roll.doubts) {
    const auto& [job, attempt] = key;
    if (doubt.booking != 0) {
      if ((doubt.listed || doubt.gone) && roll.lasted(doubt.since, grace, context)) {
        conclusions_.findings.push_back(
            {job, attempt, name, doubt.listed ? Finding::Kind::started : Finding::Kind::vanished});
      }
      continue;
    }
    const bool first = doubt.releases == 0;
    const Duration pause =
        first ? grace : repeat_pause(context.policy->placement.ack_timeout, doubt.releases - 1);
    if (!(first && returning) && !roll.lasted(doubt.since, pause, context)) {
      continue;
    }
    doubt.since = {context.attention, context.now.wall};
    ++doubt.releases;
    conclusions_.changes.emplace_back(
        job, StrayReleased{attempt, name, std::string(returning ? given_up : unbooked)});
  }
  if (roll.empty && roll.lasted(*roll.empty, grace, context)) {
    conclusions_.changes.emplace_back(JobKey{}, taken_back(node));
  }
}

void RollCall::give_up(const ClusterLedger& ledger, const NodeAccount& node) {
  if (Roll* roll = lookup(rolls_, node.id)) {
    *roll = {.made = roll->made};
  }
  absl::flat_hash_set<AttemptName> released;
  for (const BookingId id : node.bookings) {
    const Booking& booking = ledger.booking(id);
    const JobKey& job = booking.job->key;
    if (!booking.releasing && released.insert(attempt_name(job, booking.attempt)).second) {
      conclusions_.changes.emplace_back(
          job, StrayReleased{{booking.attempt.task, booking.attempt.attempt},
                             node.spec->name,
                             std::string(given_up)});
    }
  }
}

void RollCall::expect(const Booking& target) {
  if (Roll* roll = lookup(rolls_, target.node)) {
    roll->doubts.erase({target.job->key, {target.attempt.task, target.attempt.attempt}});
  }
}

bool RollCall::Roll::lasted(Since since, Duration time, const Context& context) const {
  return context.attention - since.attention >= time && made >= since.wall;
}

}  // namespace weir
