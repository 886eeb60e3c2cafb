// Where agents tell the truth, no delay or order of their reports makes Weir find a fault.
#include <map>
#include <random>
#include <set>

#include "tests/engine/auditor.hpp"
#include "tests/engine/support.hpp"

namespace weir {
namespace {

/// Three nodes that obey each command, late but in order, while drains keep their tasks moving.
/// An ack or a finish takes less than the grace. A report may take ten times as long, or get lost.
class HonestFleet {
 public:
  static constexpr std::int64_t grace_s = 4;

  explicit HonestFleet(std::uint64_t seed) : random_(seed), report_percent_(5 + below(60)) {
    for (const std::string name : {"n0", "n1", "n2"}) {
      agents_[name];
      send({.payload = SetNode{std::make_shared<NodeSpec>(NodeSpec{name, "default"})}}, 1);
    }
  }

  Tick next_tick() {
    ++second_;
    const std::chrono::seconds elapsed{second_};
    Tick tick{.number = static_cast<std::uint64_t>(second_),
              .now = {WallTime{elapsed}, EngineTime{elapsed}, EngineTime{elapsed}}};
    if (second_ == 1) {
      tick.policy = Policy{.migration = {.interval = std::chrono::seconds{1}},
                           .reconciliation = {.grace = std::chrono::seconds{grace_s},
                                              .suspect_after = std::chrono::hours{1},
                                              .lost_after = std::chrono::hours{2}}};
    }
    operate();
    for (auto& [name, agent] : agents_) {
      work(name, agent);
      report(name, agent, tick.now.wall);
    }
    while (!under_way_.empty() && under_way_.begin()->first <= second_) {
      tick.events.push_back(std::move(under_way_.extract(under_way_.begin()).mapped()));
    }
    return tick;
  }

  void see(const Decision& decision) {
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      command(place->placement.node, {decision.id, {place->job->key, place->attempt}, true});
    } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
      const AttemptId id{release->attempt.task, release->attempt.attempt};
      command(release->node, {decision.id, {release->job, id}, false});
    } else if (const auto* migrate = std::get_if<Migrate>(&decision.payload)) {
      const Move& move = *migrate->move;
      command(move.node_for(migrate->step),
              {decision.id,
               {migrate->job->key, {move.source.task, move.source.attempt}},
               migrate->step < Step::release});
    }
  }

 private:
  using Task = std::pair<JobKey, AttemptId>;

  struct Duty {
    DecisionId decision;
    Task task;
    bool holds = true;  // Afterwards.
  };

  struct Agent {
    std::multimap<std::int64_t, Duty> inbox;
    std::set<Task> tasks;
  };

  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(bound));
  }

  void send(Event event, std::int64_t within_s) {
    under_way_.emplace(second_ + below(within_s), std::move(event));
  }

  void command(const std::string& node, Duty duty) {
    auto& inbox = agents_.at(node).inbox;
    const std::int64_t earliest = inbox.empty() ? 0 : inbox.rbegin()->first;
    inbox.emplace(std::max(earliest, second_ + below(below(10) == 0 ? 3 * grace_s : 2)),
                  std::move(duty));
  }

  void operate() {
    if (below(8) == 0) {
      const JobSpec job{.key = {"job" + std::to_string(second_)}, .migratable = true};
      send({.payload = Submit{std::make_shared<JobSpec>(job)}}, 1);
    }
    if (below(12) == 0) {
      const std::int64_t drained = below(3);
      for (std::int64_t node = 0; node < 3; ++node) {
        send({.payload = Drain{"n" + std::to_string(node), {}, node != drained}}, 1);
      }
    }
  }

  void work(const std::string& name, Agent& agent) {
    while (!agent.inbox.empty() && agent.inbox.begin()->first <= second_) {
      const Duty duty = agent.inbox.extract(agent.inbox.begin()).mapped();
      if (duty.holds) {
        agent.tasks.insert(duty.task);
      } else {
        agent.tasks.erase(duty.task);
      }
      send({.payload = Ack{duty.decision}}, grace_s - 1);
    }
    // A task ends only where it is at rest: half of a migration cannot say that it has.
    std::erase_if(agent.tasks, [&](const Task& task) {
      const bool ends = below(40) == 0 && std::ranges::all_of(agents_, [&](const auto& other) {
                          return other.second.inbox.empty() &&
                                 (other.first == name || !other.second.tasks.contains(task));
                        });
      if (ends) {
        send({.payload = Finish{task.first, task.second.task, task.second.attempt}}, grace_s - 1);
      }
      return ends;
    });
  }

  /// After the second's work, so that the list holds for the time that it bears.
  void report(const std::string& name, const Agent& agent, WallTime now) {
    std::vector<ReportedTask> tasks;
    for (const auto& [job, id] : agent.tasks) {
      tasks.push_back({job, id.task, id.attempt});
    }
    while (below(100) < report_percent_) {
      send({now, Report{name, tasks}}, below(3) == 0 ? 10 * grace_s : 2);
    }
  }

  std::mt19937_64 random_;
  std::int64_t report_percent_;
  std::int64_t second_ = 0;
  std::map<std::string, Agent> agents_;
  std::multimap<std::int64_t, Event> under_way_;
};

BOOST_DATA_TEST_CASE(true_reports_release_nothing_and_fail_no_job, seeds(12), seed) {
  Engine engine;
  HonestFleet fleet(seed);
  test::Auditor auditor;
  int moved = 0;
  int succeeded = 0;
  for (int count = 0; count < 1000; ++count) {
    const auto tick = std::make_shared<Tick>(fleet.next_tick());
    const Outcome outcome = engine.step(tick);
    auditor.check(*tick, outcome);
    for (const Decision& decision : outcome.decisions) {
      fleet.see(decision);
      const auto* release = std::get_if<Release>(&decision.payload);
      const auto* status = std::get_if<Status>(&decision.payload);
      const auto* migrate = std::get_if<Migrate>(&decision.payload);
      BOOST_REQUIRE_MESSAGE((release == nullptr || release->cause != ReleaseCause::stray) &&
                                (status == nullptr || status->status.state != JobState::failed),
                            encode_decision({}, decision, Format::json));
      moved += migrate != nullptr && migrate->step == Step::release ? 1 : 0;
      succeeded += status != nullptr && status->status.state == JobState::succeeded ? 1 : 0;
    }
  }
  BOOST_TEST(moved >= 10);
  BOOST_TEST(succeeded >= 10);
}

}  // namespace
}  // namespace weir
