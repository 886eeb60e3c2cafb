#include "tests/engine/reporters.hpp"

#include <chrono>
#include <iterator>

#include "core/model/lookup.hpp"

namespace weir::test {

Reporters::Reporters(std::uint64_t seed, const std::vector<std::string>& nodes) : random_(seed) {
  for (const std::string& node : nodes) {
    agents_[node].lists = node != nodes.back();
  }
}

void Reporters::report(Tick& tick, bool calm) {
  using std::chrono::seconds;
  calm_ = calm;
  const WallTime now = tick.now.wall;
  const bool blackout = mishap(1);
  for (auto& [node, agent] : agents_) {
    if (blackout ? mishap(70) : mishap(1) && mishap(50)) {
      agent.silent_until = now + seconds{5 + below(35)};
    }
    if (mishap(4)) {
      lose_a_finish(agent);
    }
    if ((!calm && now < agent.silent_until) || mishap(25)) {
      continue;
    }
    const Event event{now, report_of(node, agent)};
    under_way_.emplace(now + seconds{mishap(15) ? below(12) : 0}, event);
    if (mishap(5)) {
      under_way_.emplace(now + seconds{below(12)}, event);
    }
    if (!mishap(60)) {
      agent.ended.clear();
    }
  }
  while (!under_way_.empty() && under_way_.begin()->first <= now) {
    tick.events.push_back(std::move(under_way_.extract(under_way_.begin()).mapped()));
  }
}

void Reporters::lose_a_finish(Agent& agent) {
  if (agent.running.empty()) {
    return;
  }
  const auto task = std::next(agent.running.begin(), below(std::ssize(agent.running)));
  if (mishap(50)) {
    const auto& [job, id] = *task;
    agent.ended.push_back({job, id.task, id.attempt, true, mishap(30) ? "crashed" : ""});
  }
  agent.running.erase(task);
}

Report Reporters::report_of(const std::string& node, const Agent& agent) {
  if (!agent.lists) {
    return {node};
  }
  std::vector<ReportedTask> tasks = agent.ended;
  for (const auto& [job, id] : agent.running) {
    tasks.push_back({job, id.task, id.attempt});
  }
  return {node, std::move(tasks)};
}

/// The workload's acks and finishes are made up apart from this, so they leave strays behind.
void Reporters::see(const Outcome& outcome) {
  for (const Decision& decision : outcome.decisions) {
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      start(place->placement.node, place->job->key, place->attempt);
    } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
      stop(release->node, release->job, release->attempt);
    } else if (const auto* migrate = std::get_if<Migrate>(&decision.payload)) {
      const Move& move = *migrate->move;
      if (migrate->step == Step::precopy) {
        start(move.to.node, migrate->job->key, move.source);
      } else if (migrate->step >= Step::release && move.from.node != move.to.node) {
        stop(move.node_for(migrate->step), migrate->job->key, move.source);
      }
    }
  }
}

void Reporters::start(const std::string& node, const JobKey& job, AttemptId id) {
  if (Agent* agent = lookup(agents_, node)) {
    agent->running.insert({job, {id.task, id.attempt}});
    std::erase_if(agent->ended, [&](const ReportedTask& task) { return task.job == job; });
  }
}

void Reporters::stop(const std::string& node, const JobKey& job, AttemptId id) {
  if (Agent* agent = lookup(agents_, node); agent != nullptr && !mishap(20)) {
    agent->running.erase({job, {id.task, id.attempt}});
  }
}

std::map<std::string, Reporters::Attempts> Reporters::running() const {
  std::map<std::string, Attempts> all;
  for (const auto& [node, agent] : agents_) {
    if (agent.lists) {
      all[node] = agent.running;
    }
  }
  return all;
}

}  // namespace weir::test
