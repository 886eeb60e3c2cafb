#include "sim/sharing/trial.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>

#include "runtime/replayer.hpp"
#include "sim/sharing/fleet.hpp"
#include "sim/sharing/jobs.hpp"

namespace weir::sharing {
namespace {

/// Keeps account of where each instance is, and for how long.
class Tally {
 public:
  explicit Tally(const InstanceList& list) : list_(list), lives_(list.instances.size()) {}

  void start(std::size_t instance, const std::string& node, Duration now) {
    Life& life = lives_[instance];
    life.node = node;
    life.since = now;
    life.placed = true;
    std::multiset<std::int32_t>& limits = tenants_[{node, shape_of(instance).application}];
    limits.insert(shape_of(instance).max_per_node);
    const auto lowest = limits.upper_bound(0);
    over_node_limit_ += lowest != limits.end() && std::ssize(limits) > *lowest ? 1 : 0;
  }

  /// Does nothing for an instance that has no place.
  void stop(std::size_t instance, Duration now) {
    Life& life = lives_[instance];
    if (life.node.empty()) {
      return;
    }
    life.served += now - life.since;
    auto& limits = tenants_.at({std::exchange(life.node, {}), shape_of(instance).application});
    limits.erase(limits.find(shape_of(instance).max_per_node));
  }

  void count_eviction(std::size_t instance) { ++lives_[instance].evictions; }

  /// Once every instance has stopped.
  [[nodiscard]] TrialResult result(const Amounts& capacity) const {
    TrialResult result{.over_node_limit = over_node_limit_};
    std::map<std::string, Sum> booked;  // Amounts times microseconds.
    Sum lived = 0;
    Sum served = 0;
    for (std::size_t index = 0; index < lives_.size(); ++index) {
      const Life& life = lives_[index];
      const Duration lifetime = list_.instances[index].until - list_.instances[index].from;
      for (const auto& [resource, amount] : amounts_of(shape_of(index).resources)) {
        booked[resource] += amount * life.served.count();
      }
      lived += lifetime.count();
      served += life.served.count();
      result.waits.push_back(lifetime - life.served);
      result.never_placed += !life.placed && lifetime > Duration::zero() ? 1 : 0;
      result.evictions += life.evictions;
      result.evicted += life.evictions > 0 ? 1 : 0;
    }
    for (const auto& [resource, amount] : capacity) {
      result.utilisation[resource] =
          static_cast<double>(booked[resource]) / static_cast<double>(amount * list_.span.count());
    }
    if (lived > 0) {
      result.served = static_cast<double>(served) / static_cast<double>(lived);
    }
    std::ranges::sort(result.waits);
    return result;
  }

 private:
  struct Life {
    std::string node;  // Empty while it has no place.
    Duration since{};
    Duration served{};
    bool placed = false;
    std::size_t evictions = 0;
  };

  [[nodiscard]] const Shape& shape_of(std::size_t instance) const {
    return list_.shapes[list_.instances[instance].shape];
  }

  const InstanceList& list_;
  std::vector<Life> lives_;
  /// By node and application: the `max_per_node` of each instance that is there.
  std::map<std::pair<std::string, std::string>, std::multiset<std::int32_t>> tenants_;
  std::size_t over_node_limit_ = 0;
};

/// An instance arrives as one more task of its shape's job, and leaves by that task's `finish`.
class Producer {
 public:
  explicit Producer(std::vector<JobSpec> jobs) : jobs_(std::move(jobs)), live_(jobs_.size()) {}

  void arrive(std::size_t instance, std::size_t shape) {
    JobSpec& job = jobs_[shape];
    if (live_[shape]++ == 0) {  // A run ends with its last task.
      job.key.run = std::to_string(instance);
    }
    std::vector<std::size_t>& instances = instances_[job.key];
    tasks_[instance] = static_cast<std::int32_t>(instances.size());
    instances.push_back(instance);
    job.tasks = static_cast<std::int32_t>(instances.size());
    grown_.insert(shape);
  }

  Finish leave(std::size_t instance, std::size_t shape) {
    --live_[shape];
    return {.job = jobs_[shape].key, .task = tasks_.extract(instance).mapped()};
  }

  /// One for each job that has grown since the last call.
  std::vector<Submit> take_submits() {
    std::vector<Submit> submits;
    for (const std::size_t shape : std::exchange(grown_, {})) {
      submits.push_back({std::make_shared<const JobSpec>(jobs_[shape])});
    }
    return submits;
  }

  [[nodiscard]] std::size_t instance_of(const JobKey& job, AttemptId attempt) const {
    return instances_.at(job).at(static_cast<std::size_t>(attempt.task));
  }

 private:
  std::vector<JobSpec> jobs_;
  std::vector<std::size_t> live_;
  std::set<std::size_t> grown_;
  std::map<JobKey, std::vector<std::size_t>> instances_;  // By task.
  std::map<std::size_t, std::int32_t> tasks_;             // Of the live instances.
};

void observe(const Outcome& outcome, Duration now, const Producer& producer, Tally& tally) {
  if (!outcome.refused.empty()) {
    throw std::runtime_error("the engine refused an instance: " + outcome.refused.front().message);
  }
  for (const Decision& decision : outcome.decisions) {
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      tally.start(producer.instance_of(place->job->key, place->attempt), place->placement.node,
                  now);
    } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
      const std::size_t instance = producer.instance_of(release->job, release->attempt);
      tally.stop(instance, now);
      if (release->cause == ReleaseCause::preempted) {
        tally.count_eviction(instance);
      }
    }
  }
}

}  // namespace

TrialResult run_trial(const InstanceList& list, const TraceNodes& nodes, const Trial& trial) {
  Producer producer(jobs_for(list, nodes));
  Tally tally(list);
  // All that happens at one time is one tick, so that the order of the list favours nobody.
  const ReplaySettings settings{.policy = trial.policy,
                                .events_per_tick = std::numeric_limits<std::size_t>::max(),
                                .auto_ack = true};
  Engine engine(trial.threads);
  Replayer replayer(engine, settings,
                    [&](const auto& tick, const Outcome& outcome, const Rejects& /*rejects*/) {
                      observe(outcome, tick->now.wall.time_since_epoch(), producer, tally);
                    });
  replayer.add(Event{.time = WallTime{}});
  for (const auto& node : nodes) {
    replayer.add(Event{.payload = SetNode{node}});
  }
  replayer.flush();

  const std::vector<Turn> turns = turns_of(list);
  for (auto turn = turns.begin(); turn != turns.end();) {
    const Duration now = turn->time;
    replayer.add(Event{.time = WallTime{now}});
    for (; turn != turns.end() && turn->time == now; ++turn) {
      const std::size_t shape = list.instances[turn->instance].shape;
      if (turn->arrives) {
        producer.arrive(turn->instance, shape);
      } else {
        replayer.add(Event{.payload = producer.leave(turn->instance, shape)});
        tally.stop(turn->instance, now);
      }
    }
    for (Submit& submit : producer.take_submits()) {
      replayer.add(Event{.payload = std::move(submit)});
    }
    replayer.flush();
    trial.progress(now);
  }
  return tally.result(capacity_of(nodes));
}

}  // namespace weir::sharing
