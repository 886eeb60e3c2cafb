#include "landlords.hpp"

#include <fmt/format.h>

#include "core/model/overloaded.hpp"

namespace weir::test {

using namespace std::chrono_literals;

Landlords::Landlords(std::uint64_t seed, const std::string& placement_policy)
    : workload_(seed, placement_policy, seed % 3 == 0), random_(seed) {}

Policy Landlords::varied(Policy policy) {
  Lease lease{.name = "prod",
              .cluster = "c0",
              .max = {{"gpu", most_lent.count}},
              .max_percent = {{"cpu", 90}},
              .grace = 8s};
  for (int minute = 8 * 60; minute < 10 * 60; minute += 2) {
    lease.windows.push_back({0x7f, 1min * minute, 1min * (minute + 1)});
  }
  if (chance(25)) {
    lease.selector = {{"zone", "a"}};
  }
  policy.leases = chance(70) ? std::vector{lease} : std::vector<Lease>{};
  const std::vector<HardRule> rules{
      {.name = "eu",
       .labels = {{"data", "personal"}},
       .nodes = {{"region", LabelOperator::in, {"eu"}}}},
      {.name = "not-us", .pool = "/b", .nodes = {{"region", LabelOperator::not_in, {"us"}}}},
      {.name = "hardware", .pool = "/a/y", .models = {"T4"}},
      {.name = "nodes", .pool = "/c", .apart_from = {"/b"}},
      {.name = "cards", .pool = "/a", .apart_from = {"/"}, .apart_on_cards = true}};
  policy.rules.clear();
  std::ranges::copy_if(rules, std::back_inserter(policy.rules),
                       [&](const HardRule&) { return chance(75); });
  const Units resources{
      {"cpu", 16'000}, {"memory", 64'000'000'000}, {"gpu", 4000}, {"bandwidth", 25'000'000'000}};
  policy.overflow = {{"us", {"cloud", {{"region", "us"}}, resources, "A10"}, 2, 60, 150, 3s, 2s},
                     {"eu", {"cloud", {{"region", "eu"}}, resources, "T4"}, 1, 120, {}, 3s, 2s}};
  policy.objectives = {.cost = 0.1, .carbon = 10};
  return policy;
}

Submit Landlords::varied(JobSpec job, WallTime now) {
  constexpr std::array pools{"/a/x", "/a/y", "/b", "/c", ""};
  if (policy_.pools.empty()) {
    job.pool = pools.at(static_cast<std::size_t>(below(std::ssize(pools))));
  }
  if (chance(25)) {
    job.labels["data"] = "personal";
  }
  if (job.kind == JobKind::batch && chance(15)) {
    job.kind = JobKind::service;
    job.retries = 0;
    job.preemptible = false;
  }
  if (job.kind == JobKind::service && chance(70)) {
    job.scale = {10, job.min_tasks, job.tasks + 2};
    services_.push_back(job.key);
  } else if (chance(50)) {
    job.duration = chance(50) ? 20s : 90s;
    job.deadline = now + (chance(50) ? 100s : 6h);
  }
  return {std::make_shared<const JobSpec>(std::move(job))};
}

void Landlords::vary(Event& event, WallTime now) {
  event.time = event.time ? std::optional{*event.time + leap_} : std::nullopt;
  std::visit(Overloaded{[&](SetNode& set) {
                          NodeSpec node = *set.node;
                          node.labels["region"] = chance(60) ? "eu" : "us";
                          set.node = std::make_shared<const NodeSpec>(std::move(node));
                        },
                        [&](Submit& submit) { submit = varied(*submit.job, now); },
                        [&](Sample& sample) {
                          if (!sample.node.empty() && chance(30)) {
                            sample.pressure.cpu = chance(20) ? 0.6 : 0.01;
                          }
                        },
                        [](auto&) {}},
             event.payload);
}

void Landlords::add_events(Tick& tick) {
  // Each day is dirtier from 6:00 to 10:00, which is when the workload begins.
  for (auto ago = tick.number == 1 ? 30h : 0h; ago > 0h; --ago) {
    for (const std::string cluster : {"c0", "c1"}) {
      tick.events.push_back(
          {tick.now.wall - ago, SetTariff{cluster, {(ago + 2h) % 24h <= 4h ? 400 : 100}}});
    }
  }
  if (tick.number == 1 || chance(8)) {
    tick.events.push_back({.payload = SetTariff{fmt::format("c{}", below(2)),
                                                {chance(80) ? 400 : 20, {}, 1 + below(3)}}});
  }
  if (!services_.empty() && chance(30)) {
    tick.events.push_back(
        {.payload = JobLoad{services_[static_cast<std::size_t>(below(std::ssize(services_)))],
                            static_cast<double>(below(40))}});
  }
  while (!provided_.empty() && chance(50)) {
    tick.events.push_back(provided_.front());
    provided_.erase(provided_.begin());
  }
}

std::shared_ptr<Tick> Landlords::next_tick() {
  std::shared_ptr<Tick> tick = workload_.next_tick();
  leap_ += chance(1) ? 6min : 0min;
  tick->now = {tick->now.wall + leap_, tick->now.engine + leap_, tick->now.metrics + leap_};
  policy_ = tick->policy.value_or(policy_);
  if (tick->policy || chance(2)) {
    tick->policy = varied(policy_);
  }
  for (Event& event : tick->events) {
    vary(event, tick->now.wall);
  }
  add_events(*tick);
  return tick;
}

void Landlords::see(const Outcome& outcome) {
  workload_.see(outcome);
  for (const Decision& decision : outcome.decisions) {
    const auto* provision = std::get_if<Provision>(&decision.payload);
    if (provision == nullptr || chance(10)) {
      continue;
    }
    if (!provision->wanted) {
      provided_.push_back({.payload = RemoveNode{provision->request}});
    } else if (chance(10)) {
      provided_.push_back({.payload = Ack{decision.id, "out of stock"}});
    } else {
      NodeSpec node{provision->request,
                    "cloud",
                    provision->wanted->labels,
                    {{16'000}, {64'000'000'000}},
                    {{"eth0", {25'000'000'000}}}};
      for (int card = 0; card < 4; ++card) {
        node.cards.push_back({.name = fmt::format("gpu{}", card),
                              .model = provision->wanted->model,
                              .path = {"eth0"}});
      }
      provided_.push_back({.payload = SetNode{std::make_shared<const NodeSpec>(std::move(node))}});
    }
  }
}

}  // namespace weir::test
