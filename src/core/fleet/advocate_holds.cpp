// Keeps a hold in step with its job, once it has been made.
#include <algorithm>
#include <iterator>

#include "core/fleet/advocate.hpp"

namespace weir {

/// A task takes the very place that was held for it, or one on the same node, or else the last.
bool Advocate::use_hold(JobId job, std::span<const Effect> placed, const std::string& cluster) {
  const auto& spec = recorder_.ledger().job(job);
  const HeldFor* held = recorder_.ledger().find_hold(spec->key);
  if (held == nullptr) {
    return false;
  }
  Hold hold = held->hold;
  std::vector<const Placement*> elsewhere;
  for (const Effect& effect : placed) {
    const Placement& placement = std::get<Placed>(effect.change).placement;
    const auto same = std::ranges::find(hold.places, placement);
    if (same != hold.places.end() && cluster == held->cluster) {
      hold.places.erase(same);
    } else {
      elsewhere.push_back(&placement);
    }
  }
  for (const Placement* placement : elsewhere) {
    const auto near = std::ranges::find(hold.places, placement->node, &Placement::node);
    if (!hold.places.empty()) {
      hold.places.erase(near != hold.places.end() ? near : std::prev(near));
    }
  }
  const bool freed = freed_ || !elsewhere.empty();
  set_hold(spec, std::string{held->cluster}, hold.places.empty() ? Hold{} : std::move(hold));
  freed_ = freed;
  return true;
}

bool Advocate::defer(JobId job, const std::string& cluster, Hold hold) {
  const std::shared_ptr<const JobSpec> spec = queue_.wants(job).job;
  const HeldFor* held = recorder_.ledger().find_hold(spec->key);
  const bool here = held != nullptr && held->cluster == cluster;
  if (here && held->hold.places == hold.places &&
      std::chrono::abs(held->hold.start - hold.start) < std::chrono::minutes{1}) {
    return false;
  }
  freed_ |= held != nullptr && (!here || held->hold.places != hold.places);
  if (held != nullptr && !here) {
    set_hold(spec, std::string{held->cluster}, {});
  }
  if (here || !hold.places.empty()) {
    set_hold(spec, cluster, std::move(hold));
  }
  return true;
}

void Advocate::check_hold(JobId job, const JobKey& key) {
  const HeldFor* held = recorder_.ledger().find_hold(key);
  if (held == nullptr) {
    return;
  }
  const auto as_held = [&](const JobSpec& now) {
    return now.demand == held->job->demand && now.layout == held->job->layout &&
           now.pool == held->job->pool && now.preemptible == held->job->preemptible;
  };
  const std::size_t waiting = queue_.waiting(job);
  if (waiting >= held->hold.places.size() && as_held(*queue_.wants(job).job)) {
    return;
  }
  Hold rest;
  if (waiting > 0 && as_held(*queue_.wants(job).job)) {
    rest = held->hold;
    rest.places.resize(waiting);
  }
  freed_ = true;
  set_hold(waiting > 0 ? queue_.wants(job).job : std::shared_ptr{held->job},
           std::string{held->cluster}, std::move(rest));
}

void Advocate::set_hold(const std::shared_ptr<const JobSpec>& job, const std::string& cluster,
                        Hold hold) {
  freed_ |= hold.places.empty();
  recorder_.record({job->key, cluster, RoomHeld{std::move(hold), job}}, Recorder::Author::fleet);
  accounts_.set_hold(job->key, recorder_.ledger().find_hold(job->key));
}

}  // namespace weir
