#include "kubernetes/gangs.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "core/job/status.hpp"
#include "core/model/lookup.hpp"

namespace weir::kubernetes {
namespace {

/// For so long a part of a gang holds its places; and then for so long leaves them to others.
constexpr Duration gang_patience = std::chrono::seconds{30};
/// Their uids must fit in a job's `spec`.
constexpr std::int64_t largest_gang = 1500;

void read_size(const std::vector<const Pod*>& members, Census& census) {
  for (const Pod* pod : members) {
    std::int64_t size = 0;
    if (pod->gang_size.empty()) {
      census.fault = fmt::format(
          "its pod {} does not say how many it needs; give min-available or pod-group-total-count",
          pod->name);
    } else if (!absl::SimpleAtoi(pod->gang_size, &size) || size < 1 || size > largest_gang) {
      census.fault = fmt::format("its pod {} gives the size {}, which is no number from 1 to {}",
                                 pod->name, in_quotes(pod->gang_size), largest_gang);
    } else if (pod != members.front() && size != census.size && census.fault.empty()) {
      census.fault = fmt::format("its pods {} and {} give the sizes {} and {}",
                                 members.front()->name, pod->name, census.size, size);
    } else {
      census.size = size;
    }
  }
}

}  // namespace

bool is_older(const Pod* one, const Pod* other) {
  const auto age = [](const Pod& pod) {
    return std::tuple<const std::string&, std::size_t, const std::string&>{
        pod.created, pod.first_version.size(), pod.first_version};
  };
  return age(*one) < age(*other);
}

void Gangs::count(const Pod& pod, Census& census) {
  const Seat* seat = scene_.books.seat_of(pod.uid);
  const Tracked* job = seat != nullptr ? scene_.books.find(seat->job) : nullptr;
  if (scene_.is_bound(pod)) {
    ++census.served;
  } else if (job != nullptr && job->is_open(seat->task)) {
    ++(job->ledger.task(seat->task).phase == TaskPhase::placing ? census.placed : census.queued);
    if (job->ledger.live() == 0) {
      census.waiting.insert(job);
    }
    census.making_room |=
        job->ledger.status() && job->ledger.status()->reason == Reason::preempting;
  } else if (!pod.gated && scene_.translator.of(pod).job) {
    census.free.push_back(&pod);
  }
}

const Census& Gangs::census(const std::string& gang) {
  const auto [entry, added] = counted_.try_emplace(gang);
  Census& census = entry->second;
  if (!added) {
    return census;
  }
  std::vector<const Pod*> members;
  Names controllers;
  for (const std::string& uid : scene_.store.members_of(gang)) {
    if (const Pod* pod = scene_.live_pod(uid); pod != nullptr && !scene_.errands.is_leaving(*pod)) {
      members.push_back(pod);
      controllers.insert(pod->controller);
    }
  }
  std::ranges::sort(members, is_older);
  read_size(members, census);
  for (const Pod* pod : members) {
    count(*pod, census);
  }
  // Those of another controller are left from an earlier run under the same name.
  for (const std::string& uid : scene_.store.members_of(gang)) {
    const Pod& pod = *scene_.store.find_pod(uid);
    census.served +=
        pod.ended && pod.failure.empty() && controllers.contains(pod.controller) ? 1 : 0;
  }
  if (Course* course = lookup(courses_, gang);
      course != nullptr && (census.placed == 0 || census.may_bind() || census.making_room)) {
    course->partial_since.reset();
    if (members.empty() || course->rests_until <= scene_.now.steady) {
      courses_.erase(gang);
    }
  }
  return census;
}

void Gangs::look_again(const std::string& gang, Duration when) {
  scene_.errands.look_again(*scene_.store.members_of(gang).begin(), when);
}

bool Gangs::must_disband(const std::string& gang) {
  const Census& counts = census(gang);
  if (counts.present() < counts.size || !counts.fault.empty()) {
    return true;
  }
  if (counts.placed > 0 && !counts.may_bind() && !counts.making_room) {
    Course& course = courses_[gang];
    course.partial_since = course.partial_since.value_or(scene_.now.steady);
    if (const Duration end = *course.partial_since + gang_patience; scene_.now.steady < end) {
      look_again(gang, end);
    } else {
      course.rests_until = scene_.now.steady + gang_patience;
    }
  }
  return rests(gang);
}

bool Gangs::may_preempt(const std::string& gang, const Tracked& job) {
  const auto size_of = [](const Tracked& one) {
    const Resources& each = one.spec().demand.resources;
    return std::tuple<Milli, Milli, const JobKey&>{each.of(CardKind::gpu) * one.spec().tasks,
                                                   each.host.cpu * one.spec().tasks,
                                                   one.spec().key};
  };
  return std::ranges::all_of(census(gang).waiting, [&](const Tracked* other) {
    const std::optional<JobStatus>& status = other->ledger.status();
    return other == &job ||
           (status && !unplaceable(other->ledger) &&
            (status->reason == Reason::preempting || size_of(*other) < size_of(job)));
  });
}

void Gangs::end_if_broken(const std::string& gang) {
  if (const Census& counts = census(gang); counts.served >= counts.size) {
    return;
  }
  std::set<JobKey> jobs;
  for (const std::string& uid : scene_.store.members_of(gang)) {
    const Pod* pod = scene_.live_pod(uid);
    const Seat* seat = scene_.books.seat_of(uid);
    if (pod != nullptr && seat != nullptr && scene_.is_bound(*pod) &&
        scene_.books.find(seat->job)->is_open(seat->task)) {
      scene_.outbox.note(
          {pod->space, pod->name, uid}, "GangBroken",
          fmt::format("gang {} goes whole, as another of its pods was evicted", gang), false,
          scene_.now.wall);
      jobs.insert(seat->job);
    }
  }
  for (const JobKey& job : jobs) {
    scene_.outbox.send(Stage::answer, {.payload = Cancel{job}});
  }
}

bool Gangs::rests(const std::string& gang) {
  const Course* course = lookup(courses_, gang);
  if (course == nullptr || course->rests_until <= scene_.now.steady) {
    return false;
  }
  look_again(gang, course->rests_until);
  return true;
}

}  // namespace weir::kubernetes
