#include "core/objectives/deferrals.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include "core/cluster/directory.hpp"
#include "core/model/limits.hpp"
#include "core/rules/conditions.hpp"

namespace weir {

void Deferrals::begin(const Tick& tick, bool anew) {
  courses_.clear();
  if (anew) {
    reviews_ = {};
    hurried_.clear();
  }
  const bool news = reviews_.first() && std::ranges::any_of(tick.events, [](const Event& event) {
                      const auto* submit = std::get_if<Submit>(&event.payload);
                      return std::holds_alternative<SetTariff>(event.payload) ||
                             (submit != nullptr && !submit->job->after.empty());
                    });
  for (const JobId job : reviews_.take_due(news ? WallTime::max() : context_.now.wall)) {
    queue_.reopen_job(job);
  }
}

void Deferrals::forget(JobId job) {
  reviews_.set(job, std::nullopt);
  hurried_.erase(job);
}

bool Deferrals::is_deferred(const JobKey& job) const {
  const HeldFor* held = ledger_.find_hold(job);
  return held != nullptr && held->hold.kind == HoldKind::deferred;
}

std::optional<WallTime> Deferrals::latest_start(JobId job) const {
  const Wants& wants = queue_.wants(job);
  const JobSpec& spec = *wants.job;
  const ObjectivesPolicy& policy = context_.policy->objectives;
  if (!spec.deadline || !spec.duration || spec.kind != JobKind::batch || !context_.rates ||
      policy.cost + policy.energy + policy.carbon == 0) {
    return std::nullopt;
  }
  // What comes after it has deadlines of its own, and no hold keeps its neighbours as they are.
  const bool free_to_wait =
      wants.first_untouched == 0 && std::cmp_less_equal(spec.tasks, limits::peers) &&
      ledger_.kin().children(spec.key).empty() && spec.layout.affinity.empty() &&
      spec.layout.anti_affinity.empty() && !hurried_.contains(job);
  const bool has_slot = is_deferred(spec.key) || (ledger_.find_hold(spec.key) == nullptr &&
                                                  ledger_.deferred_jobs() < policy.max_deferred &&
                                                  (spec.tasks == 1 || !queue_.has_rivals(job)));
  WallTime latest = last_start_of(spec).value();
  if (wants.drop) {
    latest = std::min(latest, context_.now.wall + (*wants.drop - context_.now.engine));
  }
  latest -= policy.margin;
  return free_to_wait && has_slot && latest > context_.now.wall ? std::optional{latest}
                                                                : std::nullopt;
}

/// None if a place is on a rented node, which may be given back.
std::optional<Footprint> Deferrals::footprint_of(const JobSpec& job,
                                                 const std::vector<Placement>& places) const {
  const ObjectivesPolicy& policy = context_.policy->objectives;
  Footprint footprint;
  for (const Placement& place : places) {
    const NodeSpec& node = *ledger_.find_node(place.node);
    if (node.labels.contains(request_label)) {
      return std::nullopt;
    }
    footprint += footprint_of_cores(policy, job.demand.resources.host.cpu);
    for (const CardGrant& card : place.cards) {
      footprint += footprint_of_card(
          policy, node.cards[index_of(node.cards, card.name).value()].model, card.share);
    }
  }
  return footprint;
}

const RateCourse& Deferrals::course_of(const std::string& cluster) {
  return courses_.try_emplace(cluster, ledger_.tariffs(), cluster, context_.now.wall).first->second;
}

std::optional<Deferrals::Plan> Deferrals::plan(JobId job, std::span<const std::string> clusters,
                                               std::span<const ClusterReply> bids) {
  const JobSpec& spec = *queue_.wants(job).job;
  const ObjectivesPolicy& policy = context_.policy->objectives;
  const Moment& now = context_.now;
  const WallTime latest = latest_start(job).value();
  const Duration duration = spec.duration.value();
  struct Option {
    std::tuple<std::int32_t, double, WallTime, double> rank;  // Lower is better.
    std::size_t bid = 0;
    RateCourse::Start start;
    Burden at_once;
  };
  std::optional<Option> best;
  for (std::size_t index = 0; index < bids.size(); ++index) {
    const OrderResult& result = bids[index].results.front();
    if (const auto footprint = result.bid ? footprint_of(spec, result.places) : std::nullopt) {
      const RateCourse& course = course_of(clusters[index]);
      const RateCourse::Start start = course.best_start(latest, *footprint, duration, policy);
      const Option option{{-result.bid.value().standing, start.burden.weighed(policy), start.at,
                           -result.bid.value().utility},
                          index,
                          start,
                          course.start_at(now.wall, *footprint, duration).burden};
      best = !best || option.rank < best->rank ? option : best;
    }
  }
  if (!best || best->start.at == now.wall) {
    reviews_.set(job, std::nullopt);
    return best ? std::optional{Plan{best->bid}} : std::nullopt;
  }
  const WallTime review = std::min<WallTime>(
      std::chrono::floor<DayProfile::Quarters>(now.wall) + DayProfile::Quarters{1}, latest);
  reviews_.set(job, review);
  const EngineTime start = now.engine + (best->start.at - now.wall);
  return Plan{best->bid, Hold{.kind = HoldKind::deferred,
                              .places = bids[best->bid].results.front().places,
                              .start = start,
                              .review = start,
                              .message = fmt::format(
                                  "plans to start at {} in cluster {}, for {} against {} now; room "
                                  "is held, and it starts by {} at the latest",
                                  to_text(best->start.at), clusters[best->bid],
                                  describe_burden(best->start.burden, policy),
                                  describe_burden(best->at_once, policy), to_text(latest))}};
}

void Deferrals::hurry(JobId job) {
  hurried_.insert(job);
  reviews_.set(job, std::nullopt);
}

void Deferrals::hurry_where(const std::function<bool(const HeldFor&)>& in_the_way) {
  for (const auto& [key, held] : ledger_.holds()) {
    if (held.hold.kind == HoldKind::deferred && in_the_way(held) &&
        !hurried_.contains(ledger_.id_of(key))) {
      hurry(ledger_.id_of(key));
      queue_.reopen_job(ledger_.id_of(key));
    }
  }
}

void Deferrals::hurry_peers_of(const JobSpec& job) {
  if (ledger_.deferred_jobs() == 0) {
    return;
  }
  for (const auto* affinities : {&job.layout.affinity, &job.layout.anti_affinity}) {
    for (const Affinity& affinity : *affinities) {
      hurry_where([&](const HeldFor& held) { return selects(affinity, *held.job); });
    }
  }
}

std::optional<EngineTime> Deferrals::wake() const {
  const std::optional<WallTime> first = reviews_.first();
  if (!first) {
    return std::nullopt;
  }
  return context_.now.engine + std::max(*first - context_.now.wall, Duration{});
}

}  // namespace weir
