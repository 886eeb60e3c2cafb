#include "agent/steering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir::agent {
namespace {

constexpr std::size_t ends_remembered = 20'000;

bool outdates(const Claim& claim, const PublishedDecision& command) {
  return command.decision.id < claim.last || command.header.epoch < claim.epoch ||
         about(command.decision).attempt < claim.attempt;
}

}  // namespace

Steering::Steering(const FlowConfig& config, Claims claims)
    : config_(config), claims_(std::move(claims)) {
  for (const GatewayRoute& route : config.routes) {
    routes_.emplace(route.node, &route);
  }
}

/// A route that names one of the place's links comes before one that names only its node.
std::optional<Ipv4> Steering::next_hop(const Placement& place) const {
  const Path links = place.links();
  std::optional<Ipv4> found;
  for (auto [at, end] = routes_.equal_range(place.node); at != end; ++at) {
    const GatewayRoute& route = *at->second;
    if (std::ranges::count(links, route.link, &LinkName::name) > 0) {
      return route.via;
    }
    if (!found && (route.link.empty() || links.empty())) {
      found = route.via;
    }
  }
  return found;
}

/// The old queue is fed until RELEASE, so that even an ABORT after the switch loses nothing.
std::optional<Course> Steering::course_in(const Migrate& migrate, bool mirrored) const {
  const std::optional<Ipv4> from = next_hop(migrate.move->from);
  const std::optional<Ipv4> to = next_hop(migrate.move->to);
  const bool switched = to && (migrate.step == Step::cutover || migrate.step == Step::release);
  const bool both =
      mirrored && from != to && (migrate.step == Step::dual_write || migrate.step == Step::cutover);
  if (switched) {
    return Course{*to, both ? from : std::nullopt, mirrored && migrate.step == Step::cutover, true};
  }
  return from ? std::optional{Course{*from, both ? to : std::nullopt}} : std::nullopt;
}

void Steering::follow(const PublishedDecision& published, WallTime now) {
  const Decision& decision = published.decision;
  if (const auto* place = std::get_if<Place>(&decision.payload)) {
    claim(published, *place->job, now);
  } else if (const auto* migrate = std::get_if<Migrate>(&decision.payload)) {
    claim(published, *migrate->job, now);
  } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
    // After any other cause the task gets a new place, or its job ends.
    const auto known = claims_.find(about(decision).key);
    if (release->cause == ReleaseCause::resized && known != claims_.end() &&
        !outdates(known->second, published)) {
      claims_.erase(known);
      changed_ = true;
    }
  } else if (const auto* status = std::get_if<Status>(&decision.payload);
             status != nullptr && status->status.state > JobState::running) {
    end_job(status->job, decision.id);
  }
}

/// Each command says all that is needed, so only the latest counts.
void Steering::claim(const PublishedDecision& published, const JobSpec& job, WallTime now) {
  const Decision& command = published.decision;
  const TaskKey key = about(command).key;
  const Claim* known = lookup(claims_, key);
  const DecisionId* ended = lookup(ended_, key.job);
  if ((known != nullptr && outdates(*known, published)) ||
      (ended != nullptr && command.id < *ended)) {
    return;
  }
  const std::optional<Flow> flow = flow_of(job, key.task, config_.addresses);
  if (!flow) {
    changed_ |= claims_.erase(key) > 0;
    return;
  }
  const auto* migrate = std::get_if<Migrate>(&command.payload);
  const Placement& place =
      migrate != nullptr ? migrate->move->to : std::get<Place>(command.payload).placement;
  const std::optional<Ipv4> via = next_hop(place);
  const bool same = known != nullptr && known->flow == flow->address;
  const Claim& made = claims_[key] = {flow->address,
                                      same ? known->first : command.id,
                                      command.id,
                                      migrate != nullptr ? course_in(*migrate, flow->mirrored)
                                      : via              ? std::optional{Course{*via}}
                                                         : std::nullopt,
                                      now,
                                      published.header.epoch,
                                      about(command).attempt};
  changed_ = true;
  if (!via) {
    throw std::runtime_error(fmt::format("flows.routes has no route to node {}", place.node));
  }
  if (same) {
    return;
  }
  for (const auto& [other, claim] : claims_) {
    if (claim.flow == made.flow && claim.first < made.first) {
      throw std::runtime_error(
          fmt::format("flow {} belongs to {}", to_text(made.flow), to_text(other.job)));
    }
  }
}

void Steering::end_job(const JobKey& job, DecisionId id) {
  for (auto at = claims_.lower_bound({job}); at != claims_.end() && at->first.job == job;) {
    const bool over = at->second.last < id;
    changed_ |= over;
    at = over ? claims_.erase(at) : std::next(at);
  }
  if (ended_.insert_or_assign(job, id).second) {
    ended_order_.push_back(job);
  }
  if (ended_order_.size() > ends_remembered) {
    ended_.erase(ended_order_.front());
    ended_order_.pop_front();
  }
}

void Steering::expire(WallTime now) {
  for (auto& [key, claim] : claims_) {
    if (!claim.course || now - claim.since < longest_trial) {
      continue;
    }
    Course course{claim.course->via, claim.course->mirror, false, claim.course->switched};
    if (!course.switched || now - claim.since >= longest_mirror) {
      course.mirror.reset();
    }
    changed_ |= std::exchange(*claim.course, course) != course;
  }
}

std::map<Ipv4, Course> Steering::courses() const {
  std::map<Ipv4, const Claim*> holders;
  for (const auto& [key, claim] : claims_) {
    const Claim*& holder = holders[claim.flow];
    holder = holder == nullptr || claim.first < holder->first ? &claim : holder;
  }
  std::map<Ipv4, Course> courses;
  for (const auto& [flow, claim] : holders) {
    if (claim->course) {
      courses.emplace(flow, *claim->course);
    }
  }
  return courses;
}

}  // namespace weir::agent
