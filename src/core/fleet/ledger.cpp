#include "core/fleet/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/dump.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

void FleetLedger::count_evictions(const Effect& effect) {
  constexpr std::int32_t too_many = 3;
  const Change& change = effect.change;
  if (std::holds_alternative<JobSet>(change) || std::holds_alternative<JobRetired>(change) ||
      std::holds_alternative<NodeSet>(change) || std::holds_alternative<NodeRemoved>(change)) {
    evictions_.clear();
    restless_.clear();
  }
  const auto* withdrawn = std::get_if<Withdrawn>(&change);
  if (withdrawn != nullptr && withdrawn->cause == ReleaseCause::preempted &&
      !id_of(Command{id_of(effect.job), withdrawn->attempt, true}) &&
      ++evictions_[{effect.job, withdrawn->attempt.task}] >= too_many) {
    restless_.insert(effect.job);
  }
}

void FleetLedger::apply(const Effect& effect, EngineTime now) {
  count_evictions(effect);
  rentals_.apply(effect, now);
  std::visit(
      Overloaded{
          [&](const NodeSet& set) {
            const bool added = nodes_.insert_or_assign(set.node->name, set.node).second;
            clusters_[effect.cluster] += added ? 1 : 0;
          },
          [&](const NodeRemoved& removed) {
            clusters_.at(effect.cluster) -= nodes_.erase(removed.name);
          },
          [&](const LinkSet& set) {
            links_[set.link.name] = set.link;
            clusters_.try_emplace(effect.cluster);
          },
          [&](const LinkRemoved& removed) { links_.erase(removed.name); },
          [&](const JobSet& set) {
            JobId& id = job_ids_[effect.job];
            if (id == 0) {
              id = ++last_job_;
            } else {
              unindex(id, *jobs_.at(id));
            }
            jobs_[id] = set.job;
            index(id, *set.job);
          },
          [&](const RoomHeld& held) { set_hold(effect, held); },
          [&](const TariffSet& set) { tariffs_.apply(set); },
          [&](const LoadSeen& seen) { loads_[seen.job].observe(seen.at, seen.value); },
          [&](const PoolsNoticed& noticed) {
            if (noticed.kind == NoticeKind::reservations_shrunk) {
              shrunk_.insert(noticed.subject);
            } else if (noticed.kind == NoticeKind::reservations_restored) {
              shrunk_.erase(noticed.subject);
            }
          },
          [&](const Placed& placed) { set_command(effect, {.attempt = placed.attempt}); },
          [&](const Withdrawn& withdrawn) {
            set_command(effect, {.attempt = withdrawn.attempt, .release = true});
          },
          [&](const Migrated& migrated) {
            const Command command{id_of(effect.job), migrated.move->leg_for(migrated.step), false,
                                  migrated.step};
            if (!id_of(command)) {  // It answers the target's last step, whichever end it goes to.
              clear_command(effect.job, migrated.move->target());
              set_command(effect, command);
            }
          },
          [&](const MigrationPaused& pause) { migration_paused_ = pause.paused; },
          [&](const Confirmed& confirmed) { clear_command(effect.job, confirmed.attempt); },
          [&](const Freed& freed) { clear_command(effect.job, freed.attempt); },
          [&](const JobRetired& retired) { retire(effect.job, retired.outcome, now); },
          [&](const RunsForgotten& forgotten) {
            for (auto left = forgotten.count; left > 0 && !ended_order_.empty(); --left) {
              ended_.erase(ended_order_.front().second);
              ended_order_.pop_front();
            }
          },
          [](const auto&) {},
      },
      effect.change);
}

void FleetLedger::set_hold(const Effect& effect, const RoomHeld& held) {
  if (const auto old = holds_.extract(effect.job)) {
    deferred_jobs_ -= old.mapped().hold.kind == HoldKind::deferred ? 1 : 0;
  }
  if (!held.hold.places.empty()) {
    holds_[effect.job] = {held.job, effect.cluster, held.hold};
    deferred_jobs_ += held.hold.kind == HoldKind::deferred ? 1 : 0;
  }
}

void FleetLedger::index(JobId id, const JobSpec& job) {
  kin_.add(id, job);
  migratable_jobs_ += job.migratable ? 1 : 0;
}

void FleetLedger::unindex(JobId id, const JobSpec& job) {
  kin_.remove(id, job);
  migratable_jobs_ -= job.migratable ? 1 : 0;
}

void FleetLedger::set_command(const Effect& effect, Command command) {
  clear_command(effect.job, command.attempt);
  command.job = job_ids_.at(effect.job);
  const DecisionId id = effect.decision.value_or(DecisionId{});
  command_ids_[{command.job, command.attempt}] = id;
  commands_[id] = command;
}

void FleetLedger::clear_command(const JobKey& job, AttemptId attempt) {
  if (const auto entry = command_ids_.extract(std::pair{job_ids_.at(job), attempt})) {
    commands_.erase(entry.mapped());
  }
}

void FleetLedger::retire(const JobKey& key, JobState outcome, EngineTime now) {
  if (const auto entry = job_ids_.extract(key)) {
    unindex(entry.mapped(), *jobs_.at(entry.mapped()));
    jobs_.erase(entry.mapped());
  }
  loads_.erase(key);
  ended_[key] = outcome;
  ended_order_.emplace_back(now, key);
}

const NodeSpec* FleetLedger::find_node(const std::string& name) const {
  const auto* node = lookup(nodes_, name);
  return node != nullptr ? node->get() : nullptr;
}

const SharedLinkSpec* FleetLedger::find_link(const std::string& name) const {
  return lookup(links_, name);
}

const JobId* FleetLedger::find_job(const JobKey& key) const {
  return lookup(job_ids_, key);
}

const JobState* FleetLedger::find_ended(const JobKey& key) const {
  return lookup(ended_, key);
}

const Command* FleetLedger::find_command(DecisionId id) const {
  return lookup(commands_, id);
}

const HeldFor* FleetLedger::find_hold(const JobKey& key) const {
  return lookup(holds_, key);
}

std::optional<DecisionId> FleetLedger::id_of(const Command& command) const {
  const DecisionId* id = lookup(command_ids_, std::pair{command.job, command.attempt});
  return id != nullptr && commands_.at(*id) == command ? std::optional{*id} : std::nullopt;
}

std::int64_t FleetLedger::runs_to_forget(EngineTime time) const {
  const auto expired = std::ranges::partition_point(
      ended_order_, [&](const auto& run) { return run.first <= time; });
  return std::max(expired - ended_order_.begin(),
                  std::ssize(ended_order_) - static_cast<std::int64_t>(limits::ended_runs));
}

std::vector<JobId> FleetLedger::all_jobs() const {
  return sorted_keys(jobs_);
}

std::vector<std::string> FleetLedger::all_nodes() const {
  return sorted_keys(nodes_);
}

std::vector<DecisionId> FleetLedger::unanswered() const {
  return sorted_keys(commands_);
}

std::string FleetLedger::describe() const {
  std::string text = fmt::format("migration paused={}\n", migration_paused_);
  for (const auto& [name, nodes] : clusters_) {
    text += fmt::format("directory {} nodes={}\n", dump(name), nodes);
  }
  for (const JobId id : all_jobs()) {
    text += fmt::format("admitted {} {}\n", id, dump(jobs_.at(id)->key));
  }
  for (const DecisionId id : sorted_keys(commands_)) {
    const Command& command = commands_.at(id);
    text += fmt::format("command {} {} job={} {}\n", to_text(id),
                        command.step      ? to_text(*command.step)
                        : command.release ? "release"
                                          : "place",
                        command.job, dump(command.attempt));
  }
  for (const auto& [key, held] : holds_) {
    text += fmt::format("held for {} in {} {}\n", dump(key), dump(held.cluster), dump(held.hold));
  }
  for (const auto& [task, times] : evictions_) {
    text += fmt::format("evicted {} task={} times={}\n", dump(task.first), task.second, times);
  }
  for (const std::string& resource : shrunk_) {
    text += fmt::format("shrunk {}\n", dump(resource));
  }
  for (const auto& [time, key] : ended_order_) {
    text += fmt::format("ended {} {} at={}\n", dump(key), to_text(ended_.at(key)), dump(time));
  }
  for (const auto& [key, load] : loads_) {
    text += fmt::format("load {} latest={} ahead={}\n", dump(key), load.latest(), load.ahead());
  }
  return text + tariffs_.describe() + rentals_.describe();
}

void FleetLedger::reindex() {
  deferred_jobs_ = std::ranges::count(holds_, HoldKind::deferred,
                                      [](const auto& held) { return held.second.hold.kind; });
  for (const auto& [id, job] : jobs_) {
    job_ids_[job->key] = id;
    index(id, *job);
  }
  for (const auto& [id, command] : commands_) {
    command_ids_[{command.job, command.attempt}] = id;
  }
}

}  // namespace weir
