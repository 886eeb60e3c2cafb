#include "core/fleet/admission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include <tuple>
#include "core/fleet/service_class.hpp"
#include "core/model/lookup.hpp"

namespace weir {
namespace {

/// Of the names in one message.
constexpr std::size_t most_named = 8;

std::string first_few(std::vector<std::string> names, std::string_view separator) {
  if (names.size() > most_named) {
    names[most_named] = fmt::format("{} more", names.size() - most_named);
    names.resize(most_named + 1);
  }
  return fmt::to_string(fmt::join(names, separator));
}

}  // namespace

const JobSpec* Admission::live(const JobKey& job) const {
  if (const auto* update = lookup(updates_, job)) {
    return update->get();
  }
  const JobId* id = ledger_.find_job(job);
  return id != nullptr ? ledger_.job(*id).get() : nullptr;
}

void Admission::note_update(const std::shared_ptr<const JobSpec>& job) {
  rewired_ |= job->after != live(job->key)->after;
  updates_[job->key] = job;
}

std::optional<std::string> Admission::out_of_scope(const JobKey& job,
                                                   const std::string& scope) const {
  const JobSpec* known = live(job);
  if (known == nullptr || pool_within(known->pool, scope)) {
    return std::nullopt;
  }
  return fmt::format("{} is outside pool {}, to which its sender is bound", to_text(job), scope);
}

std::variant<std::shared_ptr<const JobSpec>, Objection> Admission::examine(
    const std::shared_ptr<const JobSpec>& given, const std::string& scope) const {
  std::shared_ptr<const JobSpec> job = with_service_class(given, policy_);
  if (!job) {
    return Objection{"submit.service_class", unknown_service_class(*given, policy_)};
  }
  if (job->pool.empty() && !scope.empty()) {
    auto filled = std::make_shared<JobSpec>(*job);
    filled->pool = scope;
    job = std::move(filled);
  }
  if (!pool_within(job->pool, scope)) {
    return Objection{
        "submit.pool",
        fmt::format("pool {} is outside pool {}, to which its sender is bound", job->pool, scope)};
  }
  if (auto objection = out_of_scope(job->key, scope)) {
    return Objection{"submit.pool", *std::move(objection)};
  }
  // A job whose pool was removed can still be updated where it is.
  const JobSpec* known = live(job->key);
  if (job->supervised && !scope.empty()) {
    return Objection{job->adopt ? "submit.adopt" : "submit.supervised",
                     "a sender that is bound to a pool cannot speak for a supervisor or a node"};
  }
  if (known != nullptr && std::tie(known->adopt, known->supervised, known->cluster) !=
                              std::tie(job->adopt, job->supervised, job->cluster)) {
    return Objection{"submit", fmt::format("{} cannot change its `cluster`, `supervised` or "
                                           "`adopt`; submit it under another name or `run`",
                                           to_text(job->key))};
  }
  if (pools_.has_pools() && !pools_.knows(job->pool) && !job->adopt &&
      (known == nullptr || known->pool != job->pool)) {
    return Objection{"submit.pool", unknown_pool(job->pool)};
  }
  if (known != nullptr && (known->kind == JobKind::daemon) != (job->kind == JobKind::daemon)) {
    return Objection{
        "submit.kind",
        fmt::format("{} is of kind {} and cannot become {}; submit it under another name or `run`",
                    to_text(job->key), to_text(known->kind), to_text(job->kind))};
  }
  if (auto cycle =
          known != nullptr && known->after == job->after ? std::nullopt : cycle_through(*job)) {
    return Objection{"submit.after", *std::move(cycle)};
  }
  return job;
}

std::string Admission::unknown_pool(const std::string& pool) const {
  const Pool& nearest = pools_.pool(pools_.leaf_of(pool));
  const Pool& above = pools_.pool(nearest.parent());
  std::vector<std::string> names;
  for (const PoolId child : above.children) {
    if (child != above.leaf) {
      names.push_back(pools_.pool(child).path);
    }
  }
  return fmt::format("there is no pool {}; {} has {}", pool,
                     above.path == "/" ? "the configuration" : "pool " + above.path,
                     first_few(std::move(names), ", "));
}

/// The live jobs have no cycle, so a new one would lead through this job.
std::optional<std::string> Admission::cycle_through(const JobSpec& job) const {
  const bool has_children = !ledger_.kin().children(job.key).empty() || rewired_;
  if (!has_children && !std::ranges::binary_search(job.after, job.key)) {
    return std::nullopt;
  }
  absl::flat_hash_map<JobKey, const JobSpec*> reached_from;
  std::vector<const JobSpec*> pending{&job};
  while (!pending.empty() && !reached_from.contains(job.key)) {
    const JobSpec* child = pending.back();
    pending.pop_back();
    for (const JobKey& parent : child->after) {
      if (reached_from.try_emplace(parent, child).second && live(parent) != nullptr) {
        pending.push_back(live(parent));
      }
    }
  }
  if (!reached_from.contains(job.key)) {
    return std::nullopt;
  }
  std::vector<std::string> names{job.key.name};
  for (const JobSpec* child = reached_from.at(job.key); child != &job;
       child = reached_from.at(child->key)) {
    names.push_back(child->key.name);
  }
  names.push_back(job.key.name);
  std::ranges::reverse(names);
  return "it would wait for itself, in the cycle " + first_few(std::move(names), " after ");
}

}  // namespace weir
