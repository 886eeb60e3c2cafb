#include "sim/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "codec/config.hpp"
#include "codec/decision_codec.hpp"
#include "runtime/replayer.hpp"
#include "sim/random.hpp"

namespace weir {
namespace {

/// Plays the producer and the executors of a trace. A pod's job is named by the pod's index.
class TraceFleet {
 public:
  explicit TraceFleet(const Simulation& simulation)
      : pods_(simulation.pods),
        capacity_(gpu_capacity(simulation.nodes)),
        engine_(simulation.threads),
        replayer_(engine_, {.policy = simulation.policy},
                  [this](const auto& tick, const Outcome& outcome, const Rejects& /*rejects*/) {
                    observe(tick->now, outcome);
                  }) {
    for (const auto& node : simulation.nodes) {
      replayer_.add(Event{.payload = SetNode{node}});
    }
    replayer_.flush();
  }

  void set_clock(Duration time) { replayer_.add(Event{.time = WallTime{time}}); }

  void submit(std::size_t pod, std::optional<Duration> max_wait) {
    JobSpec job{.key = {std::to_string(pod)}, .demand = pods_[pod].demand, .max_wait = max_wait};
    replayer_.add(Event{.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}});
  }

  void finish(std::size_t pod) {
    allocated_ -= pods_[pod].gpu();
    replayer_.add(Event{.payload = Finish{.job = {std::to_string(pod)}}});
  }

  /// Runs what was sent, and returns the pods that it placed. Their acks open the next tick.
  std::vector<std::size_t> step() {
    replayer_.flush();
    for (const DecisionId decision : std::exchange(unacked_, {})) {
      replayer_.add(Event{.payload = Ack{.decision = decision}});
    }
    return std::exchange(newly_placed_, {});
  }

  /// Steps until every command is confirmed, and so no timer is left that waits for an ack.
  std::vector<std::size_t> settle() {
    std::vector<std::size_t> placed;
    for (auto more = step(); !more.empty(); more = step()) {
      placed.insert(placed.end(), more.begin(), more.end());
    }
    return placed;
  }

  /// When the engine next acts by itself. A hold that ends then can let a pod in.
  [[nodiscard]] Duration next_timer() const { return next_timer_; }
  [[nodiscard]] Milli capacity() const { return capacity_; }
  [[nodiscard]] double allocation() const { return allocated_.real() / capacity_.real(); }

  [[nodiscard]] PodCounts counts() const {
    PodCounts counts{.placed = placed_};
    for (const auto& [pod, reason] : unplaced_) {
      ++counts.dropped[reason];
    }
    return counts;
  }

 private:
  void observe(const Moment& now, const Outcome& outcome) {
    const std::optional<EngineTime> due = outcome.wakeup.engine;
    next_timer_ = due ? now.wall.time_since_epoch() + (*due - now.engine) : Duration::max();
    if (!outcome.refused.empty()) {
      throw std::runtime_error("the engine refused a pod: " + outcome.refused.front().message);
    }
    for (const Decision& decision : outcome.decisions) {
      if (is_command(decision)) {
        unacked_.push_back(decision.id);
      }
      if (const auto* place = std::get_if<Place>(&decision.payload)) {
        const std::size_t pod = std::stoul(place->job->key.name);
        allocated_ += pods_[pod].gpu();
        ++placed_;
        unplaced_.erase(pod);
        newly_placed_.push_back(pod);
      } else if (const auto* status = std::get_if<Status>(&decision.payload)) {
        if (const Reason reason = status->status.reason;
            reason != Reason::none && reason != Reason::starting) {
          unplaced_[std::stoul(status->job.name)] = reason;
        }
      }
    }
  }

  const std::vector<Pod>& pods_;
  Milli capacity_;
  Milli allocated_;
  std::size_t placed_ = 0;
  Duration next_timer_ = Duration::max();
  std::map<std::size_t, Reason> unplaced_;
  std::vector<std::size_t> newly_placed_;
  std::vector<DecisionId> unacked_;
  Engine engine_;
  Replayer replayer_;
};

}  // namespace

std::vector<Pod> draw_fill(const std::string& file, const std::vector<Pod>& pods, Milli target,
                           std::uint64_t seed) {
  Milli demand;
  for (const Pod& pod : pods) {
    demand += pod.gpu();
  }
  if (!demand) {
    throw InputError(fmt::format("{}: num_gpu: no pod asks for a GPU, so none can fill one", file));
  }

  PortableRandom random(seed);
  std::vector<Pod> drawn = pods;
  random.shuffle(drawn);
  if (demand > target) {
    for (; demand > target; drawn.pop_back()) {
      demand -= drawn.back().gpu();
    }
    return drawn;
  }
  while (demand < target) {
    if (drawn.size() == max_trace_pods) {
      throw InputError(
          fmt::format("{}: this fill takes more than {} pods; lower --fill", file, max_trace_pods));
    }
    demand += drawn.emplace_back(pods[random.below(pods.size())]).gpu();
  }
  return drawn;
}

FillResult run_fill(const Simulation& simulation) {
  TraceFleet fleet(simulation);
  FillResult result;
  Milli arrived;
  for (std::size_t pod = 0; pod < simulation.pods.size(); ++pod) {
    fleet.submit(pod, Duration::zero());
    fleet.step();
    if (arrived < fleet.capacity()) {
      result.allocation = fleet.allocation();
    }
    arrived += simulation.pods[pod].gpu();
    simulation.progress(pod + 1);
  }
  result.pods = fleet.counts();
  result.final_allocation = fleet.allocation();
  return result;
}

TimedResult run_timed(const Simulation& simulation) {
  const std::vector<Pod>& pods = simulation.pods;
  struct Turn {
    std::size_t pod = 0;
    bool arrives = false;  // Or else ends.
  };
  std::multimap<Duration, Turn> agenda;
  for (std::size_t pod = 0; pod < pods.size(); ++pod) {
    agenda.emplace(pods[pod].arrival, Turn{pod, true});
  }

  TraceFleet fleet(simulation);
  TimedResult result;
  std::size_t arrived = 0;
  double allocation_time = 0;  // The integral of allocation over microseconds.
  Duration now = agenda.empty() ? Duration::zero() : agenda.begin()->first;
  while (!agenda.empty()) {
    const Duration elapsed = std::min(agenda.begin()->first, fleet.next_timer()) - now;
    allocation_time += fleet.allocation() * static_cast<double>(elapsed.count());
    result.span += elapsed;
    now += elapsed;
    fleet.set_clock(now);
    for (; !agenda.empty() && agenda.begin()->first == now; agenda.erase(agenda.begin())) {
      if (const Turn turn = agenda.begin()->second; turn.arrives) {
        fleet.submit(turn.pod, std::nullopt);
        simulation.progress(++arrived);
        result.arriving_allocation =
            allocation_time / std::max(static_cast<double>(result.span.count()), 1.0);
      } else {
        fleet.finish(turn.pod);
      }
    }
    for (const std::size_t pod : fleet.settle()) {
      result.waits.push_back(now - pods[pod].arrival);
      const std::int64_t gpus = (pods[pod].gpu().count + whole_card.count - 1) / whole_card.count;
      result.waits_by_gpus[gpus].push_back(result.waits.back());
      agenda.emplace(now + pods[pod].runtime, Turn{pod, false});
    }
    result.peak_allocation = std::max(result.peak_allocation, fleet.allocation());
  }

  result.pods = fleet.counts();
  if (result.span > Duration::zero()) {
    result.mean_allocation = allocation_time / static_cast<double>(result.span.count());
  }
  std::ranges::sort(result.waits);
  for (auto& [gpus, waits] : result.waits_by_gpus) {
    std::ranges::sort(waits);
  }
  return result;
}

}  // namespace weir
