#include "sim/scenario/world.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "actors/engine.hpp"
#include "sim/scenario/collectors.hpp"

namespace weir::scenario {
namespace {

constexpr std::int64_t most_slices = 240;
constexpr WallTime origin{std::chrono::sys_days{std::chrono::year{2025} / 1 / 1}};

class World {
 public:
  World(const Scenario& scenario, const Scheduler& scheduler, std::uint64_t seed)
      : scenario_(scenario),
        scheduler_(scheduler),
        seed_(seed),
        length_(seconds(scenario.step)),
        arrivals_(draw_arrivals(scenario, seed)),
        foreign_(scenario, seed),
        network_(scenario),
        agents_(scenario, seed, network_, tasks_),
        collectors_(scenario, seed),
        outermost_(outermost_links(scenario)),
        load_(scenario.links.size()) {}

  RunResult run(const std::function<void(double)>& progress) {
    describe_fleet();
    look_before_starting();
    const std::int64_t steps = scenario_.steps();
    const std::int64_t slices = std::min(steps, most_slices);
    std::int64_t step = 0;
    for (std::int64_t index = 1; index <= slices; ++index) {
      Slice& slice = result_.slices.emplace_back();
      slice.classes.resize(scenario_.policy.service_classes.size());
      slice.link_load.resize(load_.size());
      for (; step < steps * index / slices; ++step) {
        converse(scenario_.step * step);
        carry_traffic(seconds(scenario_.step * step), slice);
      }
      if (progress) {
        progress(1 / static_cast<double>(slices));
      }
    }
    return sum_up();
  }

 private:
  void describe_fleet() {
    const auto told = [&](double rate) {
      return BitsPerSecond{std::llround(rate * scheduler_.booking_limit.value_or(1))};
    };
    for (const Link& link : scenario_.links) {
      if (!link.node) {
        events_.push_back({.payload = SetLink{{link.name, scenario_.nodes.front().cluster,
                                               told(link.physics.rate)}}});
      }
    }
    for (NodeSpec node : scenario_.nodes) {
      for (LinkSpec& link : node.links) {
        link.rate = told(link.rate.real());
      }
      events_.push_back({.payload = SetNode{std::make_shared<const NodeSpec>(std::move(node))}});
    }
  }

  /// Collectors run before any task does, so the first sample shows the foreign traffic alone.
  void look_before_starting() {
    foreign_.add(0, length_, load_);
    network_.advance(load_, length_);
    collectors_.watch(network_, length_);
  }

  /// Tells the engine what has happened by `elapsed`, and hands its commands to the agents.
  void converse(Duration elapsed) {
    const double now = seconds(elapsed);
    agents_.work_until(now, events_);
    end_tasks(now);
    submit_tasks(now);
    if (!scheduler_.booking_limit && elapsed % scenario_.collectors.period == Duration{}) {
      collectors_.report(tasks_, origin + elapsed, events_);
    }
    const EngineTime clock{elapsed};
    const auto due = [&](const std::optional<EngineTime>& timer) {
      return timer && *timer <= clock;
    };
    if (!events_.empty() || due(wakeup_.engine) || due(wakeup_.metrics)) {
      do {
        tick({.wall = origin + elapsed, .engine = clock, .metrics = clock}, now);
      } while (wakeup_.at_once);
    }
  }

  void tick(const Moment& moment, double now) {
    ++ticks_;
    const Outcome outcome = engine_.step(std::make_shared<const Tick>(
        Tick{.number = ticks_,
             .now = moment,
             .policy = ticks_ == 1 ? std::optional(scheduler_.policy) : std::nullopt,
             .events = std::exchange(events_, {})}));
    wakeup_ = outcome.wakeup;
    for (const RefusedEvent& refused : outcome.refused) {
      drop(refused.job);
    }
    for (const Decision& decision : outcome.decisions) {
      const auto* status = std::get_if<Status>(&decision.payload);
      if (status != nullptr && status->status.state == JobState::dropped) {
        drop(status->job);
      }
      agents_.receive(decision, now);
    }
  }

  /// The task's users still want it, so it counts as waiting until its time is over.
  void drop(const JobKey& job) {
    if (const auto task = job.name.empty() ? tasks_.end() : tasks_.find(number_of(job));
        task != tasks_.end()) {
      task->second.dropped = true;
    }
  }

  void submit_tasks(double now) {
    for (; arrived_ < arrivals_.size() && arrivals_[arrived_].start <= now; ++arrived_) {
      const Arrival& arrival = arrivals_[arrived_];
      const Workload& workload = scenario_.workloads[arrival.workload];
      auto job = std::make_shared<JobSpec>(workload.job);
      job->key = key_of(workload, arrived_);
      tasks_.emplace(
          arrived_,
          Task{.arrival = arrival,
               .key = job->key,
               .flutter = {workload.demand, random_stream(seed_, Stream::demand, arrived_), now}});
      events_.push_back({.payload = Submit{std::move(job)}});
      next_end_ = std::min(next_end_, arrival.end);
    }
  }

  void end_tasks(double now) {
    if (now < next_end_) {
      return;
    }
    next_end_ = HUGE_VAL;
    for (auto entry = tasks_.begin(); entry != tasks_.end();) {
      const Task& task = entry->second;
      if (task.arrival.end > now) {
        next_end_ = std::min(next_end_, task.arrival.end);
        ++entry;
        continue;
      }
      if (task.serving) {
        events_.push_back({.payload = Finish{.job = task.key}});
      } else if (!task.dropped) {
        events_.push_back({.payload = Cancel{task.key}});
      }
      count_task(task, now);
      entry = tasks_.erase(entry);
    }
  }

  void count_task(const Task& task, double now) {
    ++result_.tasks;
    const bool overdue = task.dropped || now - task.arrival.start > scenario_.startup_allowance;
    result_.never_ran += overdue && !task.has_run ? 1 : 0;
  }

  void carry_traffic(double now, Slice& slice) {
    std::ranges::fill(load_, 0);
    foreign_.add(now, length_, load_);
    double room = 0;
    for (const std::size_t link : outermost_) {
      room += std::max(0.0, scenario_.links[link].physics.rate - load_[link]);
    }
    result_.ceiling += std::min(room, offer_tasks(now)) * length_;
    network_.advance(load_, length_);
    collectors_.watch(network_, length_);

    slice.length += length_;
    for (std::size_t link = 0; link < load_.size(); ++link) {
      slice.link_load[link] += load_[link] * length_;
    }
    carried_.assign(network_.routes().size(), 0);
    for (auto& [number, task] : tasks_) {
      const std::size_t service_class = scenario_.workloads[task.arrival.workload].service_class;
      judge(task, scenario_.policy.service_classes[service_class], now,
            slice.classes[service_class]);
    }
    for (std::size_t route = 0; route < carried_.size(); ++route) {
      if (carried_[route] > 0) {
        result_.delays.add(network_.routes()[route].delay, carried_[route]);
      }
    }
  }

  /// Returns the demand of all tasks, placed or not.
  double offer_tasks(double now) {
    double demand = 0;
    planned_.clear();
    for (const Workload& workload : scenario_.workloads) {
      planned_.push_back(workload.job.demand.resources.bandwidth.real() * workload.use *
                         factor_at(workload.demand.trend, now));
    }
    for (auto& [number, task] : tasks_) {
      task.demand = planned_[task.arrival.workload] * task.flutter.next(now, length_);
      demand += task.demand;
      double copy = 0;
      if (auto& migration = task.migration) {
        const double bits = std::min(migration->to_copy, migration->copy_rate * length_);
        migration->to_copy -= bits;
        copy = bits / length_;
        offer(migration->other, copy + (migration->dual ? task.demand : 0));
      }
      if (task.serving) {
        offer(*task.serving, copy + task.demand);
      }
    }
    return demand;
  }

  void offer(Leg& leg, double rate) {
    leg.offered = rate;
    for (const std::size_t link : network_.routes()[leg.route].links) {
      load_[link] += rate;
    }
  }

  /// Returns the leg's route.
  const Route& meter(Leg& leg) const {
    const Route& route = network_.routes()[leg.route];
    leg.moved += leg.offered * (1 - route.loss) * length_;
    return route;
  }

  void judge(Task& task, const ServiceClass& limits, double now, Totals& totals) {
    const double bits = task.demand * length_;
    totals.offered += bits;
    if (!task.serving) {
      totals.unserved += bits;
      totals.waiting += length_;
      totals.overdue += now - task.arrival.start >= scenario_.startup_allowance ? length_ : 0;
      return;
    }
    if (task.migration) {
      meter(task.migration->other);
    }
    const Route& route = meter(*task.serving);
    const double carried = bits * (1 - route.loss);
    carried_[task.serving->route] += carried;
    totals.carried += carried;
    totals.lost += bits * route.loss;
    totals.running += length_;
    if ((limits.max_delay && route.delay > seconds(*limits.max_delay)) ||
        (limits.max_loss && route.loss > *limits.max_loss)) {
      totals.violating += length_;
    } else {
      totals.useful += carried;
    }
  }

  RunResult sum_up() {
    for (const auto& [number, task] : tasks_) {
      count_task(task, seconds(scenario_.duration));
    }
    result_.classes.resize(scenario_.policy.service_classes.size());
    for (const Slice& slice : result_.slices) {
      for (std::size_t index = 0; index < slice.classes.size(); ++index) {
        result_.classes[index] += slice.classes[index];
        result_.totals += slice.classes[index];
      }
    }
    result_.migrations = agents_.migrations();
    return std::move(result_);
  }

  const Scenario& scenario_;
  const Scheduler& scheduler_;
  std::uint64_t seed_;
  double length_;  // Of a step.

  std::vector<Arrival> arrivals_;
  std::size_t arrived_ = 0;
  double next_end_ = HUGE_VAL;
  Tasks tasks_;
  ForeignTraffic foreign_;
  Network network_;
  Agents agents_;
  Collectors collectors_;
  std::vector<std::size_t> outermost_;

  Engine engine_;
  std::uint64_t ticks_ = 0;
  Wakeup wakeup_;
  std::vector<Event> events_;  // For the next tick.

  // Of the step under way: by link, by workload and by route.
  std::vector<double> load_;
  std::vector<double> planned_;
  std::vector<double> carried_;

  RunResult result_;
};

}  // namespace

RunResult run_world(const Scenario& scenario, const Scheduler& scheduler, std::uint64_t seed,
                    const std::function<void(double)>& progress) {
  return World(scenario, scheduler, seed).run(progress);
}

}  // namespace weir::scenario
