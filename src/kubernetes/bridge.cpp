#include "kubernetes/bridge.hpp"

#include <algorithm>

#include "kubernetes/usage.hpp"

namespace weir::kubernetes {
namespace {

/// Of the statuses of custom resources, and of annotated traffic.
constexpr Duration report_interval = std::chrono::seconds{2};
/// A command is first prolonged after two of these parts of its time-out at the latest.
constexpr int pleas_per_timeout = 4;

}  // namespace

void Bridge::set_policy(Policy policy) {
  const bool was_lent = scene_.is_lent();
  scene_.policy = std::move(policy);
  usher_.forget_refusals();
  if (was_lent != scene_.is_lent()) {
    scene_.store.soil_unbound();
  }
  next_plea_ = {};
}

void Bridge::follow(const std::vector<Effect>& effects) {
  Names nodes;
  for (const Effect& effect : effects) {
    scene_.books.apply(effect);
    if (const auto* set = std::get_if<NodeSet>(&effect.change)) {
      nodes.insert(set->node->name);
    } else if (const auto* removed = std::get_if<NodeRemoved>(&effect.change)) {
      nodes.insert(removed->name);
    }
    usage_changed_ |= effect.cluster == scene_.settings.name || effect.job != JobKey{};
  }
  for (const std::string& node : nodes) {
    scene_.registrar.check(node);
  }
}

void Bridge::refuse(std::int64_t event, const Reject& reject) {
  const Subject* subject = scene_.outbox.subject_of(event);
  if (subject == nullptr) {
    return;
  }
  if (!subject->node.empty()) {
    scene_.registrar.refuse(subject->node, reject);
  }
  for (const std::string& uid : subject->pods) {
    usher_.refuse(uid, reject);
  }
}

void Bridge::set_verdicts(std::vector<Declaration> verdicts) {
  verdicts_ = std::move(verdicts);
  usage_changed_ = true;
  next_report_ = {};
}

void Bridge::work(bool current) {
  const Duration now = scene_.now.steady;
  if (current && scene_.outbox.all_committed()) {
    pass();
  }
  if (now >= next_plea_) {
    next_plea_ =
        now + std::min(scene_.policy.placement.ack_timeout, scene_.policy.migration.step_timeout) /
                  pleas_per_timeout;
    steward_.ask_for_time();
  }
  if (now >= next_report_) {
    next_report_ = now + report_interval;
    scene_.registrar.repeat_traffic();
    if (current && !verdicts_.empty() && usage_changed_) {
      std::vector<Call> calls = status_calls(verdicts_, scene_.store, scene_.books);
      usage_changed_ = !calls.empty();  // Until the watch shows that they have landed.
      std::ranges::for_each(calls, [&](Call& call) { scene_.outbox.call(std::move(call)); });
    }
  }
}

Duration Bridge::next_wake(bool current) {
  const Duration next = std::min(next_plea_, next_report_);
  if (!current || !scene_.outbox.all_committed()) {
    return next;
  }
  return scene_.store.dirt().empty() ? std::min(next, scene_.errands.next_wake().value_or(next))
                                     : scene_.now.steady;
}

void Bridge::widen(Dirt& dirt, const std::set<JobKey>& jobs) const {
  const auto add_gang_of = [&](const std::string& uid) {
    if (const Pod* pod = scene_.store.find_pod(uid); pod != nullptr && !pod->gang.empty()) {
      dirt.gangs.insert(pod->gang);
    }
  };
  std::ranges::for_each(dirt.pods, add_gang_of);
  for (const JobKey& key : jobs) {
    if (const Tracked* job = scene_.books.find(key)) {
      std::ranges::for_each(job->ticket.pods, add_gang_of);
    }
  }
  for (const std::string& gang : dirt.gangs) {
    dirt.pods.merge(Names{scene_.store.members_of(gang)});
  }
}

/// A node lost its bookings when it was removed. If it comes back while a binding to it is under
/// way, it waits until that pod can be booked with it.
Names Bridge::take_nodes() {
  Names nodes = std::exchange(scene_.store.dirt().nodes, {});
  nodes.merge(std::exchange(returning_nodes_, {}));
  const auto is_new = [&](const std::string& node) {
    return scene_.registrar.find(node) == nullptr;
  };
  if (std::ranges::any_of(nodes, is_new)) {
    for (const std::string& node : scene_.errands.unseen_targets()) {
      if (is_new(node) && nodes.erase(node) != 0) {
        returning_nodes_.insert(node);
      }
    }
  }
  return nodes;
}

void Bridge::pass() {
  Store& store = scene_.store;
  scene_.errands.wake_due();
  scene_.registrar.describe(take_nodes(), scene_.now.wall);
  Dirt dirt = std::exchange(store.dirt(), {});
  if (!std::exchange(begun_, true) || dirt.declarations) {
    declarations_ = read_declarations(store, scene_.settings.name);
    usage_changed_ = true;
  }
  for (Ack& ack : scene_.books.take_answers()) {
    scene_.outbox.send(Stage::answer, {.payload = std::move(ack)});
  }
  std::set<JobKey> jobs = scene_.books.take_changed_jobs();
  dirt.pods.merge(scene_.books.take_unseated());
  widen(dirt, jobs);
  gangs_.begin_pass();
  scene_.translator.begin_pass(dirt.namespaces);
  for (const std::string& uid : dirt.pods) {
    const Pod* pod = scene_.live_pod(uid);
    const Seat* seat = scene_.books.seat_of(uid);
    if (pod == nullptr || (seat == nullptr && !scene_.is_bound(*pod))) {
      scene_.errands.release_claims(uid);
    }
    if (seat != nullptr) {
      jobs.insert(seat->job);
    } else if (pod != nullptr) {
      usher_.receive(*pod);
    }
    if (store.find_pod(uid) == nullptr) {
      scene_.errands.forget(uid);
    }
  }
  for (const JobKey& job : jobs) {
    steward_.tend(job);
  }
  for (const std::string& gang : scene_.errands.take_struck_gangs()) {
    gangs_.end_if_broken(gang);
  }
  binder_.bind_all(usher_.seat_all());
}

}  // namespace weir::kubernetes
