#include "tests/engine/teams.hpp"

#include <algorithm>
#include <array>

namespace weir::test {

void Teams::vary(Tick& tick) {
  using std::chrono::seconds;
  if (tick.policy) {
    policy_ = *tick.policy;
    policy_.preemption = {.min_runtime = seconds{4},
                          .grace = seconds{2},
                          .interval = seconds{2},
                          .victims = std::string{victim_policies.at(random_() % 2)}};
    policy_.placement.hold_after = seconds{6};
    policy_.placement.home_wait = seconds{15};
  }
  if (tick.policy || chance(2)) {
    set_pools();
    tick.policy = policy_;
  }
  for (Event& event : tick.events) {
    if (auto* set = std::get_if<SetNode>(&event.payload)) {
      NodeSpec node = *set->node;
      vary(node);
      set->node = std::make_shared<NodeSpec>(std::move(node));
    } else if (auto* submit = std::get_if<Submit>(&event.payload)) {
      JobSpec job = *submit->job;
      vary(job);
      submit->job = std::make_shared<JobSpec>(jobs_.emplace_back(std::move(job)));
      event.scope = chance(5) ? "/a" : "";
    }
  }
  if (!jobs_.empty() && chance(15)) {
    JobSpec changed = earlier();
    changed.spec += "+";
    changed.after = chance(20) ? std::vector{earlier().key} : changed.after;
    tick.events.push_back({.payload = Submit{std::make_shared<JobSpec>(std::move(changed))}});
  } else if (!jobs_.empty() && chance(8)) {
    tick.events.push_back({.payload = Rollback{earlier().key}});
  }
}

const JobSpec& Teams::earlier() {
  return jobs_[jobs_.size() - 1 - (random_() % std::min<std::size_t>(jobs_.size(), 20))];
}

void Teams::set_pools() {
  const auto cards = [](int count) { return Amounts{{"gpu", count * 1000}}; };
  policy_.pools = {{"/a", cards(chance(25) ? 60 : 12), {}, 2},
                   {"/a/x", cards(6)},
                   {"/a/y", cards(2), cards(3 + below(6))},
                   {"/b", {{"gpu", 4000}, {"bandwidth", 20'000'000'000}}, {{"cpu", 40'000}}},
                   {"/c", {}, {}, chance(30) ? 0.0 : 1.0}};
  if (chance(25)) {
    policy_.pools.erase(policy_.pools.begin() + below(5));
  }
}

void Teams::vary(NodeSpec& node) {
  node.labels["rack"] = std::to_string(node.name.back() % 4);
  for (std::size_t card = 0; card < node.cards.size(); ++card) {
    node.cards[card].numa = static_cast<std::int32_t>(card % 2);
  }
  if (chance(15)) {
    node.taints = {{"spot", "", static_cast<TaintEffect>(below(3))}};
  }
}

void Teams::vary(JobSpec& job) {
  constexpr std::array pools{"", "/a", "/a/x", "/a/x", "/a/y", "/b", "/b", "/c"};
  job.pool = pools.at(random_() % pools.size());
  job.labels = {{"app", std::to_string(below(4))}};
  if (job.kind == JobKind::service) {
    job.kind = static_cast<JobKind>(chance(12) ? 3 : 1 + below(2));
    job.upgrade = {1 + below(2), std::chrono::seconds{2}, below(2), chance(30)};
  } else {
    job.retries = below(3);
  }
  job.preemptible = chance(job.kind == JobKind::batch ? 90 : 40);
  if (chance(40)) {
    job.duration = std::chrono::seconds{1 + below(40)};
  }
  if (!jobs_.empty() && chance(10)) {
    job.after = {earlier().key};
  }
  constrain(job);
  if (job.kind == JobKind::daemon) {
    job.tasks = job.min_tasks = 1;
    job.migratable = false;
    job.layout = {};
  }
}

void Teams::constrain(JobSpec& job) {
  if (chance(30)) {
    job.demand.tolerations = {{"spot"}};
  }
  if (chance(8)) {
    job.demand.match = {{"rack", LabelOperator::not_in, {"0"}}};
  }
  job.demand.same_numa = chance(10);
  const Affinity rule{"", {{"app", std::to_string(below(4))}}, chance(50) ? "rack" : ""};
  switch (below(20)) {
    case 0:
      job.layout.affinity = {rule};
      break;
    case 1:
      job.layout.anti_affinity = {rule};
      break;
    case 2:
      job.layout.spread = {{"zone"}};
      break;
    case 3:
      job.layout.max_per_node = 1;
      break;
    case 4:
      job.layout.topology = {"rack", chance(70)};
      break;
    default:
      break;
  }
}

}  // namespace weir::test
