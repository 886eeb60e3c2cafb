#include "sim/scenario/agents.hpp"

#include <algorithm>
#include <utility>

#include "core/model/overloaded.hpp"

namespace weir::scenario {

Agents::Agents(const Scenario& scenario, std::uint64_t seed, Network& network, Tasks& tasks)
    : scenario_(scenario),
      random_(random_stream(seed, Stream::agents)),
      network_(network),
      tasks_(tasks) {}

void Agents::receive(const Decision& decision, double now) {
  std::visit(Overloaded{[&](const Place& command) { place(decision.id, command, now); },
                        [&](const Release& command) { release(decision.id, command, now); },
                        [&](const Migrate& command) { migrate(decision.id, command, now); },
                        [](const auto& /*no command*/) {}},
             decision.payload);
}

void Agents::work_until(double now, std::vector<Event>& events) {
  while (!replies_.empty() && replies_.begin()->first <= now) {
    Reply due = std::move(replies_.extract(replies_.begin()).mapped());
    if (const auto task = tasks_.find(due.task); due.change && task != tasks_.end()) {
      due.change(task->second);
    }
    events.push_back({.payload = std::move(due.ack)});
  }
}

bool Agents::accepts(DecisionId id, double now) {
  const AgentBehaviour& behaviour = scenario_.agents;
  const double draw = random_.unit();
  if (draw < behaviour.refuse) {
    replies_.emplace(now + behaviour.step.draw(random_),
                     Reply{{.decision = id, .error = "a simulated fault"}});
  }
  return draw >= behaviour.refuse + behaviour.silent;
}

void Agents::reply(DecisionId id, double now, double takes, const JobKey& job, Change change) {
  const double every = scenario_.agents.pending_every;
  const double longest = std::min(takes, seconds(scenario_.duration) - now);
  for (int count = 1; count * every < longest; ++count) {
    replies_.emplace(now + count * every, Reply{{.decision = id, .pending = true}});
  }
  replies_.emplace(now + takes, Reply{{.decision = id}, number_of(job), std::move(change)});
}

void Agents::place(DecisionId id, const Place& command, double now) {
  if (!accepts(id, now)) {
    return;
  }
  const std::int32_t attempt = command.attempt.attempt;
  if (Task* task = find(command.job->key)) {
    task->attempt = attempt;
  }
  reply(id, now, scenario_.agents.start.draw(random_), command.job->key,
        [attempt, leg = leg_at(command.placement)](Task& task) {
          if (task.attempt == attempt) {
            task.serving = leg;
            task.migration.reset();
            task.has_run = true;
          }
        });
}

void Agents::release(DecisionId id, const Release& command, double now) {
  if (!accepts(id, now)) {
    return;
  }
  // Weir releases both ends of a migration or neither, so the whole attempt stops.
  if (Task* task = find(command.job); task != nullptr && task->attempt == command.attempt.attempt) {
    task->attempt = 0;
    task->serving.reset();
    task->migration.reset();
  }
  reply(id, now, scenario_.agents.step.draw(random_), command.job, {});
}

void Agents::migrate(DecisionId id, const Migrate& command, double now) {
  migrations_.started += command.step == Step::precopy ? 1 : 0;
  migrations_.aborted += command.step == Step::abort && aborts_.insert(id).second ? 1 : 0;
  if (!accepts(id, now)) {
    return;
  }
  Task* task = find(command.job->key);
  const double copy = task != nullptr && task->serving ? begin_step(command, *task) : 0;
  reply(id, now, copy + scenario_.agents.step.draw(random_), command.job->key,
        [this, move = command.move->id, step = command.step](Task& moving) {
          if (moving.migration && moving.migration->id == move) {
            end_step(step, moving);
          }
        });
}

double Agents::begin_step(const Migrate& command, Task& task) {
  const Move& move = *command.move;
  if (command.step == Step::precopy) {
    task.migration = Migration{.id = move.id, .other = leg_at(move.to)};
  }
  if (!task.migration || task.migration->id != move.id) {
    return 0;
  }
  task.migration->dual |= command.step == Step::dual_write;
  if ((command.step != Step::precopy && command.step != Step::sync) || !move.copy_rate) {
    return 0;
  }
  const double state = scenario_.workloads[task.arrival.workload].state;
  task.migration->copy_rate = move.copy_rate.real();
  task.migration->to_copy = command.step == Step::sync ? state * scenario_.agents.changed : state;
  return task.migration->to_copy / task.migration->copy_rate;
}

void Agents::end_step(Step step, Task& task) {
  if (step == Step::cutover && !std::exchange(task.migration->cut_over, true)) {
    std::swap(*task.serving, task.migration->other);
    ++migrations_.cut_over;
  } else if (step == Step::release || step == Step::abort) {
    task.migration.reset();
  }
}

Leg Agents::leg_at(const Placement& placement) {
  Leg leg{.node = network_.node_named(placement.node), .route = network_.route_of(placement)};
  for (const CardGrant& grant : placement.cards) {
    leg.cards.emplace_back(index_of(scenario_.nodes[leg.node].cards, grant.name).value(),
                           grant.share.real() / whole_card.real());
  }
  return leg;
}

Task* Agents::find(const JobKey& job) {
  const auto found = tasks_.find(number_of(job));
  return found == tasks_.end() ? nullptr : &found->second;
}

}  // namespace weir::scenario
