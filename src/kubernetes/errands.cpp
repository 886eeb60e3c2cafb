#include "kubernetes/errands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "core/job/pauses.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "kubernetes/claims.hpp"

namespace weir::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_retry = 250ms;
constexpr Duration longest_retry = 5s;
/// Within this the watch shows what a call has done.
constexpr Duration watch_lag = 10s;
/// A conflict mostly means that the watch is behind. So many in a row are a refusal.
constexpr int most_conflicts = 6;
/// After so many failures, the pod's owner hears of them.
constexpr int failures_to_tell = 3;

Reference reference_to(const Pod& pod) {
  return {pod.space, pod.name, pod.uid};
}

bool is_by_budget(const Reply& reply) {
  return reply.status == 429 && reply.body.find("DisruptionBudget") != std::string::npos;
}

}  // namespace

std::string describe(const Reply& reply) {
  const Json status = Json::parse(reply.body, nullptr, false);
  std::string message = status.is_object() ? text(at(status, "message")) : reply.body;
  for (const Json& cause : at(status, "details", "causes")) {
    message += at(cause, "reason") == "DisruptionBudget" ? ' ' + text(at(cause, "message")) : "";
  }
  return (reply.status == 0 ? "" : fmt::format("status {}: ", reply.status)) +
         printable(message, limits::text_bytes / 4);
}

void Errands::start(const Pending& pending, DecisionId command, Call call) {
  Progress& progress = progress_[pending.uid];
  Lane& lane = pending.errand == Errand::tell ? progress.telling : progress.acting;
  if (lane.busy) {
    return;
  }
  if (pending.errand != Errand::tell && std::exchange(progress.command, command) != command) {
    progress.refusal.clear();
    progress.passed = false;
    lane = {};
  }
  std::string signature = call.path + call.body;
  if (signature == lane.last && now_.steady < lane.retry) {
    look_again(pending.uid, lane.retry);
    return;
  }
  lane.last = std::move(signature);
  lane.busy = true;
  if (pending.errand == Errand::bind) {
    progress.target = pending.node;
  }
  call.id = ++last_id_;
  pending_.emplace(call.id, pending);
  outbox_.call(std::move(call));
}

/// With the uid, a pod that has taken the name meanwhile is left alone.
void Errands::bind(const Pod& pod, DecisionId command, const std::string& node,
                   const std::string& note) {
  std::string binding =
      fmt::format(R"({{"metadata":{{"name":{},"uid":{}}},"target":{{"name":{}}}}})",
                  json_string(pod.name), json_string(pod.uid), json_string(node));
  start({pod.uid, Errand::bind, reference_to(pod), note, node}, command,
        {Verb::create, pod.path() + "/binding", std::move(binding)});
}

void Errands::change_claim(const std::string& uid, DecisionId command, Call call) {
  start({uid, Errand::claim}, command, std::move(call));
}

void Errands::start_eviction(const Pod& pod, DecisionId command, Errand errand, Json options,
                             const std::string& note) {
  options["preconditions"]["uid"] = pod.uid;
  const Json eviction{{"apiVersion", "policy/v1"},
                      {"kind", "Eviction"},
                      {"metadata", {{"name", pod.name}}},
                      {"deleteOptions", std::move(options)}};
  start({pod.uid, errand, reference_to(pod), note, {}, pod.gang}, command,
        {Verb::create, pod.path() + "/eviction", to_bytes(eviction)});
}

void Errands::evict(const Pod& pod, DecisionId command, std::optional<Duration> longest_grace,
                    const std::string& note) {
  Json options;
  // No grace at all would delete the pod without waiting for its containers.
  if (const auto most = std::chrono::ceil<std::chrono::seconds>(
          std::max<Duration>(longest_grace.value_or(0s), 1s));
      longest_grace && most.count() < pod.grace_seconds) {
    options["gracePeriodSeconds"] = most.count();
  }
  start_eviction(pod, command, Errand::evict, std::move(options), note);
}

bool Errands::probe(const Pod& pod, DecisionId command) {
  if (const Progress* progress = lookup(progress_, pod.uid);
      progress != nullptr && progress->command == command && progress->passed) {
    return true;
  }
  start_eviction(pod, command, Errand::probe, {{"dryRun", Json::array({"All"})}}, {});
  return false;
}

bool Errands::release_claims(const std::string& uid) {
  const Names& held = store_.claims_held_by(uid);
  if (held.empty() || !refusal(uid, {}).empty()) {
    return true;
  }
  change_claim(uid, {}, deallocation(store_.find(Kind::device_claim, *held.begin())));
  return false;
}

/// With the version, it cannot land on a pod that has been bound meanwhile.
void Errands::tell(const Pod& pod, const std::string& message) {
  const std::string shown = printable(message, limits::text_bytes / 4);
  if (pod.condition == shown || !pod.own) {
    return;
  }
  const Json condition{{"type", "PodScheduled"},
                       {"status", "False"},
                       {"reason", "Unschedulable"},
                       {"message", shown},
                       {"lastTransitionTime",
                        pod.condition_since.empty() ? stamp_of(now_.wall) : pod.condition_since}};
  const Json patch{{"metadata", {{"resourceVersion", pod.version}}},
                   {"status", {{"conditions", Json::array({condition})}}}};
  start({pod.uid, Errand::tell, reference_to(pod), shown}, {},
        {Verb::strategic_patch, pod.path() + "/status", to_bytes(patch), false});
}

void Errands::answer(std::uint64_t id, const Reply& reply) {
  const auto entry = pending_.extract(id);
  const Pending& pending = entry.mapped();
  Progress& progress = progress_.at(pending.uid);
  Lane& lane = pending.errand == Errand::tell ? progress.telling : progress.acting;
  lane.busy = false;
  lane.retry =
      now_.steady + (reply.ok() ? watch_lag : doubled(first_retry, lane.failures, longest_retry));
  lane.failures = reply.ok() ? 0 : lane.failures + 1;
  store_.dirt().pods.insert(pending.uid);
  if (reply.ok()) {
    succeed(pending, progress);
  } else if (pending.errand != Errand::tell) {
    fail(pending, progress, reply);
  }
}

void Errands::succeed(const Pending& pending, Progress& progress) {
  const auto note = [&](const char* reason, bool is_warning) {
    outbox_.note(pending.about, reason, pending.note, is_warning, now_.wall);
  };
  if (pending.errand == Errand::bind) {
    progress.node = pending.node;
    progress.doubt_ends = {};
    note("Scheduled", false);
  } else if (pending.errand == Errand::evict) {
    progress.evicted = true;
    if (!pending.gang.empty()) {
      struck_gangs_.insert(pending.gang);
    }
    progress.refusal.clear();
    note("Evicted", false);
  } else if (pending.errand == Errand::probe) {
    progress.passed = true;
  } else if (pending.errand == Errand::tell) {
    note("FailedScheduling", true);
  }
}

void Errands::fail(const Pending& pending, Progress& progress, const Reply& reply) {
  const int status = reply.status;
  const int failures = progress.acting.failures;
  const bool evicts = pending.errand == Errand::evict || pending.errand == Errand::probe;
  const bool behind = (status == 404 || status == 409) && failures < most_conflicts;
  // A pod under two budgets answers 500.
  const bool lasting = status / 100 == 4
                           ? status != 401 && !behind && (status != 429 || is_by_budget(reply))
                           : evicts && reply.body.find("PodDisruptionBudget") != std::string::npos;
  if (pending.errand == Errand::bind && (status == 0 || status / 100 == 5)) {
    progress.doubt_ends = now_.steady + watch_lag;
    look_again(pending.uid, progress.doubt_ends);
  }
  const bool is_news = lasting ? std::exchange(progress.refusal, describe(reply)).empty()
                               : failures == failures_to_tell && !behind && status != 0;
  if (is_news && !pending.about.name.empty()) {
    outbox_.note(pending.about, evicts ? "FailedEviction" : "FailedBinding", describe(reply), true,
                 now_.wall);
  }
}

const std::string& Errands::node_of(const Pod& pod) const {
  const Progress* progress = pod.node.empty() ? lookup(progress_, pod.uid) : nullptr;
  return progress != nullptr ? progress->node : pod.node;
}

bool Errands::is_leaving(const Pod& pod) const {
  const Progress* progress = lookup(progress_, pod.uid);
  return pod.deletion || (progress != nullptr && progress->evicted);
}

bool Errands::in_doubt(const std::string& uid) const {
  const Progress* progress = lookup(progress_, uid);
  if (progress == nullptr) {
    return false;
  }
  const Pod* pod = store_.find_pod(uid);
  return progress->acting.busy ||
         (now_.steady < progress->doubt_ends && pod != nullptr && pod->node.empty());
}

Names Errands::unseen_targets() const {
  Names targets;
  for (const auto& [uid, progress] : progress_) {
    if (const Pod* pod = store_.find_pod(uid);
        pod != nullptr && pod->node.empty() && (in_doubt(uid) || !progress.node.empty())) {
      targets.insert(progress.target);
    }
  }
  return targets;
}

std::string Errands::refusal(const std::string& uid, DecisionId command) const {
  const Progress* progress = lookup(progress_, uid);
  return progress != nullptr && progress->command == command ? progress->refusal : "";
}

void Errands::look_again(const std::string& uid, Duration when) {
  Duration& wake = wakes_.try_emplace(uid, when).first->second;
  wake = std::min(wake, when);
  agenda_.set(uid, wake);
}

void Errands::wake_due() {
  for (const std::string& uid : agenda_.take_due(now_.steady)) {
    wakes_.erase(uid);
    store_.dirt().pods.insert(uid);
    if (const Progress* progress = lookup(progress_, uid);
        progress != nullptr && now_.steady < progress->doubt_ends) {
      look_again(uid, progress->doubt_ends);
    }
  }
}

void Errands::forget(const std::string& uid) {
  if (const Progress* progress = lookup(progress_, uid);
      progress != nullptr && !progress->acting.busy && !progress->telling.busy &&
      store_.claims_held_by(uid).empty()) {
    progress_.erase(uid);
  }
}

}  // namespace weir::kubernetes
