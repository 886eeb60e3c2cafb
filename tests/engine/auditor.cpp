#include "tests/engine/auditor.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>

namespace weir::test {
namespace {

using Listed = ReportAuditor::Listed;

void expect(bool holds, std::uint64_t tick, const JobKey& job, const std::string& what) {
  if (!holds) {
    BOOST_ERROR("tick " << tick << ", " << to_text(job) << ": " << what);
  }
}

/// Everything that a place takes, by a name for each thing.
std::map<std::string, std::int64_t> taken_by(const Place& place) {
  const Resources& resources = place.job->demand.resources;
  const std::string& node = place.placement.node;
  std::map<std::string, std::int64_t> taken{{node + " cpu", resources.host.cpu.count},
                                            {node + " memory", resources.host.memory.count}};
  for (const auto& [name, amount] : resources.host.named) {
    taken[(node + " named ").append(name)] = amount.count;
  }
  for (const CardGrant& card : place.placement.cards) {
    taken[node + " share " + card.name] += card.share.count;
    taken[node + " memory " + card.name] += card.memory.count;
    taken[node + " queues " + card.name] += card.queues;
  }
  for (const Path& path : place.placement.paths) {
    for (const LinkName& link : path) {
      taken[(link.shared ? "" : node) + " link " + link.name] = resources.bandwidth.count;
    }
  }
  return taken;
}

}  // namespace

/// Bookings are followed through events and decisions. Only admissions and the fleet's shape are
/// taken from the effects, which say which of several descriptions was the latest, and what
/// Weir made of reports, which must bear it out.
void Auditor::check(const Tick& tick, const Outcome& outcome) {
  tick_ = tick.number;
  reports_.begin(tick);
  for (const Event& event : tick.events) {
    take_job_event(event);
  }
  for (const Effect& effect : outcome.effects) {
    take_effect(effect);
  }
  take_reports(tick);
  for (const Decision& decision : outcome.decisions) {
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      take_place(*place, decision.id);
    } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
      take_release(*release, decision.id);
    } else if (const auto* migrate = std::get_if<Migrate>(&decision.payload)) {
      take_step(*migrate, decision.id);
    } else if (const auto* status = std::get_if<Status>(&decision.payload)) {
      take_status(*status);
    } else if (const auto* notice = std::get_if<Notice>(&decision.payload)) {
      reports_.take_notice(*notice);
    }
  }
  reports_.end();
  given_up_.clear();
}

void Auditor::take_reports(const Tick& tick) {
  // Of the removals and descriptions of one name, one that is older than another is ignored.
  const auto latest = [&](const std::string& node, std::optional<WallTime> time) {
    WallTime& last = described_[node];
    last = std::max(last, time.value_or(last));
    return time.value_or(last) == last;
  };
  for (const Event& event : tick.events) {
    if (const auto* set = std::get_if<SetNode>(&event.payload)) {
      latest(set->node->name, event.time);
    } else if (const auto* removal = std::get_if<RemoveNode>(&event.payload);
               removal != nullptr && latest(removal->name, event.time)) {
      WallTime& removed = removals_[removal->name];
      removed = std::max(removed, event.time.value_or(tick.now.wall));
    }
  }
  for (const Event& event : tick.events) {
    const auto* report = std::get_if<Report>(&event.payload);
    if (report != nullptr && nodes_.contains(report->node) &&
        event.time.value_or(tick.now.wall) >= removals_[report->node]) {
      reports_.hear(report->node);
    }
  }
  for (auto& [key, held] : held_) {
    const auto differing = held.confirmed ? Listed::no : Listed::running;
    if (!held.doubted &&
        reports_.says(differing, held.place.placement.node, key.first, key.second)) {
      held.doubted = reports_.now();
    }
  }
}

/// For a booking that is freed or confirmed, where no ack or finish has done so in these books.
void Auditor::take_unasked(const Effect& effect, AttemptId id, bool freed) {
  const auto entry = held_.find({effect.job, id});
  if (entry == held_.end() || entry->second.released || entry->second.step ||
      entry->second.in_cutover || entry->second.confirmed != freed) {
    return;
  }
  Held& held = entry->second;
  const bool ended = freed && reports_.says(Listed::ended, std::nullopt, effect.job, id);
  const bool differs = reports_.says(freed ? Listed::no : Listed::running,
                                     held.place.placement.node, effect.job, id);
  expect(ended || (differs && held.doubted && reports_.now() - *held.doubted >= reports_.grace()),
         tick_, effect.job, "a booking is freed or confirmed with no ground in the reports");
  held.confirmed = true;
  held.doubted.reset();
  if (freed) {
    held_.erase(entry);
  }
}

void Auditor::take_stray(const Release& release) {
  const bool given_up = given_up_.erase({release.node, {release.job, release.attempt}}) > 0;
  expect(given_up || reports_.says(Listed::running, release.node, release.job, release.attempt),
         tick_, release.job, "a stray that the node does not list");
  expect(!held_on(release.node).value().contains({release.job, release.attempt}), tick_,
         release.job, "a booked attempt is released as a stray");
}

std::optional<std::set<std::pair<JobKey, AttemptId>>> Auditor::held_on(
    const std::string& node) const {
  if (!nodes_.contains(node)) {
    return std::nullopt;
  }
  std::set<Key> attempts;
  for (const auto& [key, held] : held_) {
    if (held.place.placement.node == node) {
      attempts.insert({key.first, {key.second.task, key.second.attempt}});
    }
  }
  return attempts;
}

void Auditor::vacate(const std::string& node) {
  std::erase_if(held_,
                [&](const auto& entry) { return entry.second.place.placement.node == node; });
}

void Auditor::take_status(const Status& status) {
  const JobStatus& now = status.status;
  const auto [last, first] = statuses_.try_emplace(status.job, now);
  if (!first && last->second.state > JobState::running) {
    // Only a cancel of a run that has been forgotten gets another answer.
    expect(now.state == JobState::cancelled, tick_, status.job, "an ended job comes back");
  } else {
    expect(first || last->second.state != now.state || last->second.reason != now.reason, tick_,
           status.job, "a status is repeated");
  }
  last->second = now;
}

void Auditor::take_job_event(const Event& event) {
  if (const auto* finish = std::get_if<Finish>(&event.payload)) {
    std::erase_if(held_, [&](const auto& entry) {
      const auto& [job, attempt] = entry.first;
      return entry.second.confirmed && !entry.second.released && !entry.second.in_cutover &&
             finish->job == job && finish->task.value_or(attempt.task) == attempt.task &&
             finish->attempt.value_or(attempt.attempt) == attempt.attempt;
    });
  } else if (const auto* ack = std::get_if<Ack>(&event.payload)) {
    const auto entry =
        std::ranges::find(held_, ack->decision, [](const auto& one) { return one.second.command; });
    if (entry == held_.end()) {
      return;
    }
    Held& held = entry->second;
    if (held.step && !held.released) {
      take_step_ack(entry->first, *ack);
      return;
    }
    const bool done = ack->error.empty() && !ack->pending;
    held.confirmed |= done;
    if (held.released ? done : !held.confirmed && !ack->error.empty()) {
      held_.erase(entry);
    }
  }
}

void Auditor::take_step_ack(const Key& key, const Ack& ack) {
  Held& target = held_.at(key);
  if ((ack.pending && ack.error.empty()) || target.step_done || target.step_refused) {
    return;
  }
  (ack.error.empty() ? target.step_done : target.step_refused) = true;
  const bool arrived = target.step_done && target.step == Step::cutover;
  target.confirmed = arrived;
  if (const auto source = held_.find({key.first, target.source}); source != held_.end()) {
    source->second.in_cutover = target.step_done && target.step >= Step::dual_write;
    source->second.released |= arrived;
  }
  if (arrived) {
    target.step.reset();
  }
}

void Auditor::take_step(const Migrate& migrate, DecisionId id) {
  const Move& move = *migrate.move;
  const JobKey& job = migrate.job->key;
  const auto source = held_.find({job, move.source});
  if (migrate.step == Step::precopy) {
    expect(source != held_.end() && source->second.confirmed && !source->second.released &&
               source->second.place.placement == move.from,
           tick_, job, "a migration starts from where the task does not run");
    expect(migratable_.at(job) && move.id == id && move.from != move.to, tick_, job,
           "a migration that may not be, or goes nowhere");
    const Place place{migrate.job, move.target(), migrate.cluster, move.to};
    const Held target{.place = place, .command = id, .step = Step::precopy, .source = move.source};
    const bool added = held_.try_emplace({job, move.target()}, target).second;
    expect(added, tick_, job, "a task is in two migrations");
    check_suits(place);
    check_room(place);
    return;
  }
  const auto commanded = held_.find({job, move.leg_for(migrate.step)});
  if (commanded == held_.end()) {
    return;  // Its node was removed in the same tick.
  }
  Held& held = commanded->second;
  if (held.step == migrate.step) {
    expect(held.command == id && migrate.step >= Step::cutover, tick_, job, "a wrong repeat");
    return;
  }
  if (migrate.step == Step::release) {
    expect(held.released, tick_, job, "the old queue is given up before the CUTOVER is acked");
  } else if (migrate.step == Step::abort) {
    expect(held.step != Step::cutover || held.step_refused, tick_, job,
           "a CUTOVER that was not refused is aborted");
    if (source != held_.end()) {
      source->second.in_cutover = false;
    }
  } else {
    expect(
        held.step_done && static_cast<int>(held.step.value()) + 1 == static_cast<int>(migrate.step),
        tick_, job, "a step is sent before the one before it is acked");
  }
  held = {.place = held.place,
          .command = id,
          .released = migrate.step >= Step::release,
          .step = migrate.step,
          .source = move.source};
}

bool Auditor::holds(const JobKey& job) const {
  const auto first = held_.lower_bound({job, {}});
  return first != held_.end() && first->first.first == job;
}

std::size_t Auditor::running() const {
  return static_cast<std::size_t>(std::ranges::count_if(held_, [](const auto& entry) {
    return entry.second.confirmed && !entry.second.released && !entry.second.in_cutover;
  }));
}

void Auditor::take_effect(const Effect& effect) {
  if (const auto* set = std::get_if<NodeSet>(&effect.change)) {
    nodes_[set->node->name] = *set->node;
  } else if (const auto* removed = std::get_if<NodeRemoved>(&effect.change)) {
    nodes_.erase(removed->name);
    reports_.forget(removed->name);
    vacate(removed->name);
  } else if (const auto* liveness = std::get_if<LivenessSet>(&effect.change)) {
    if (liveness->liveness == Liveness::lost) {
      const auto attempts = held_on(liveness->node);
      for (const Key& attempt : attempts.value()) {
        given_up_.emplace(liveness->node, attempt);
      }
      vacate(liveness->node);
    }
  } else if (const auto* freed = std::get_if<Freed>(&effect.change)) {
    take_unasked(effect, freed->attempt, true);
  } else if (const auto* confirmed = std::get_if<Confirmed>(&effect.change)) {
    take_unasked(effect, confirmed->attempt, false);
  } else if (const auto* admitted = std::get_if<JobSet>(&effect.change)) {
    migratable_[effect.job] = admitted->job->migratable;
    const auto last = statuses_.find(effect.job);
    if (last != statuses_.end() && last->second.state > JobState::running) {
      statuses_.erase(last);
    }
  } else if (const auto* link = std::get_if<LinkSet>(&effect.change)) {
    shared_links_[link->link.name] = link->link.rate;
  } else if (const auto* gone = std::get_if<LinkRemoved>(&effect.change)) {
    shared_links_.erase(gone->name);
  }
}

void Auditor::take_release(const Release& release, DecisionId id) {
  if (release.cause == ReleaseCause::stray) {
    take_stray(release);
    return;
  }
  const auto held = held_.find({release.job, release.attempt});
  if (held == held_.end()) {
    return;  // An ack or a finish later in the same tick may have ended it in these books.
  }
  expect(held->second.place.placement.node == release.node, tick_, release.job,
         "a release goes to another node than its place");
  expect(!held->second.released || held->second.step || held->second.in_cutover ||
             held->second.command == id,
         tick_, release.job, "a repeated release has a new id");
  held->second.released = true;
  held->second.step.reset();
  held->second.in_cutover = false;
  held->second.command = id;
}

void Auditor::take_place(const Place& place, DecisionId id) {
  const JobKey& job = place.job->key;
  for (const auto& [key, held] : held_) {
    if (key.first == job && key.second.task == place.attempt.task) {
      expect(held.released && key.second.attempt < place.attempt.attempt, tick_, job,
             "a task is placed twice");
    }
  }
  held_[{job, place.attempt}] = {place, id};
  BOOST_REQUIRE(nodes_.contains(place.placement.node));
  check_suits(place);
  check_room(place);
}

void Auditor::check_suits(const Place& place) {
  const NodeSpec& node = nodes_.at(place.placement.node);
  const Demand& demand = place.job->demand;
  const JobKey& job = place.job->key;
  expect(reports_.takes_work(node.name), tick_, job, "the node is not known to be alive");
  expect(node.cluster == place.cluster, tick_, job, "the cluster is not the node's");
  expect(std::ranges::includes(node.labels, demand.selector), tick_, job, "the labels differ");
  expect(!demand.resources.bandwidth || !place.placement.paths.empty(), tick_, job, "no path");

  Resources given;
  for (const CardGrant& grant : place.placement.cards) {
    const auto card = std::ranges::find(node.cards, grant.name, &CardSpec::name);
    BOOST_REQUIRE(card != node.cards.end());
    given.queues += grant.queues;
    if (card->kind != CardKind::nic) {
      given.of(card->kind) += grant.share;
      given.gpu_memory = std::max(given.gpu_memory, grant.memory);
      expect(demand.models.empty() || std::ranges::count(demand.models, card->model) > 0, tick_,
             job, "the model is not listed");
    }
    for (const std::string& link : card->path) {
      expect(!demand.uses_channel() ||
                 std::ranges::count(place.placement.links(), link, &LinkName::name) > 0,
             tick_, job, "a link of a card's path is not booked");
    }
  }
  expect(given.accelerators == demand.resources.accelerators &&
             given.queues == demand.resources.queues &&
             given.gpu_memory == demand.resources.gpu_memory,
         tick_, job, "the cards are not what was asked for");
}

void Auditor::check_room(const Place& place) {
  const NodeSpec& node = nodes_.at(place.placement.node);
  Place everything{std::make_shared<JobSpec>(JobSpec{.demand = {{.host = node.resources}}})};
  everything.placement.node = node.name;
  for (const CardSpec& card : node.cards) {
    everything.placement.cards.push_back({card.name, {}, whole_card, card.memory, card.queues});
  }
  std::map<std::string, std::int64_t> left = taken_by(everything);
  for (const LinkSpec& link : node.links) {
    left[node.name + " link " + link.name] = link.rate.count;
  }
  for (const auto& [name, rate] : shared_links_) {
    left[" link " + name] = rate.count;
  }
  for (const auto& [key, held] : held_) {
    for (const auto& [thing, amount] : taken_by(held.place)) {
      left[thing] -= amount;
    }
  }
  for (const auto& [thing, amount] : taken_by(place)) {
    expect(amount == 0 || left[thing] >= 0, tick_, place.job->key, "overbooks " + thing);
  }
}

}  // namespace weir::test
