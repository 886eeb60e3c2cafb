#include "sim/demo_fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

#include "core/model/overloaded.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr BitsPerSecond gigabits(std::int64_t count) {
  return {count * 1'000'000'000};
}

constexpr std::array<std::string_view, 2> racks{"a", "b"};
constexpr int nodes_per_rack = 2;
constexpr int gpus_per_node = 8;
constexpr BitsPerSecond link_rate = gigabits(100);
constexpr BitsPerSecond backup_rate = gigabits(85);
constexpr Duration sample_interval = 100ms;
/// Of a job that someone adds without a `duration`.
constexpr Duration usual_run_time = 10s;

/// How long an agent works on one step of a migration, as a part of the script's length.
constexpr double step_length = 0.04;

enum class Action : std::uint8_t { submit, start_backup, end_backup, finish, rest };

struct Beat {
  double pause = 0;  // After the beat before, as a part of the script's length.
  Action action = Action::submit;
  std::string_view job;  // Any beat but a submit waits until this job has started.
  int gpus = 0;
  BitsPerSecond bandwidth;
};

/// It finishes only once it has moved.
constexpr std::string_view migratable_job = "stream";

constexpr std::array script{
    Beat{0.03, Action::submit, "embed", 1, gigabits(10)},
    Beat{0.06, Action::start_backup, "embed"},
    Beat{0.15, Action::submit, "train", 4, gigabits(40)},
    Beat{0.08, Action::submit, migratable_job, 2, gigabits(70)},
    Beat{0.10, Action::end_backup, "train"},
    Beat{0.13, Action::finish, "embed"},
    Beat{0.02, Action::finish, "train"},
    Beat{0.05, Action::start_backup, migratable_job},
    Beat{0.32, Action::finish, migratable_job},
    Beat{0.01, Action::end_backup, migratable_job},
    Beat{0.02, Action::rest, migratable_job},
};

std::string uplink_of(std::string_view rack) {
  return fmt::format("uplink-{}", rack);
}

std::string node_name(std::string_view rack, int number) {
  return fmt::format("{}{}", rack, number);
}

Event node_in(std::string_view rack, int number) {
  NodeSpec node{.name = node_name(rack, number),
                .cluster = "default",
                .labels = {{"rack", std::string{rack}}},
                .resources = {.cpu = {64'000}, .memory = {std::int64_t{512} << 30}},
                .links = {{"eth0", link_rate}}};
  for (int gpu = 0; gpu < gpus_per_node; ++gpu) {
    node.cards.push_back({.name = fmt::format("gpu{}", gpu),
                          .model = "A100",
                          .memory = {std::int64_t{80} << 30},
                          .path = {"eth0", uplink_of(rack)}});
  }
  return {.payload = SetNode{std::make_shared<const NodeSpec>(std::move(node))}};
}

Event submit_of(const Beat& beat) {
  JobSpec job{.key = {std::string{beat.job}}, .migratable = beat.job == migratable_job};
  job.demand.resources.of(CardKind::gpu) = whole_card * beat.gpus;
  job.demand.resources.bandwidth = beat.bandwidth;
  return {.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}};
}

BitsPerSecond traffic_of(const Sample& report) {
  BitsPerSecond sum;
  for (const TaskSample& task : report.tasks) {
    sum += task.used.value_or(gigabits(0));
  }
  return sum;
}

bool is_scripted(const JobKey& job) {
  return job.run.empty() && std::ranges::find(script, job.name, &Beat::job) != script.end();
}

}  // namespace

DemoFleet::DemoFleet(Duration duration)
    : script_length_(std::clamp<Duration>(duration * 4 / 5, 3s, 16s)) {}

std::vector<Event> DemoFleet::registration() {
  std::vector<Event> events;
  for (const std::string_view rack : racks) {
    events.push_back({.payload = SetLink{{uplink_of(rack), "default", link_rate}}});
    for (int number = 1; number <= nodes_per_rack; ++number) {
      events.push_back(node_in(rack, number));
    }
  }
  events.push_back({.payload = Ping{"demo"}});
  return events;
}

void DemoFleet::observe(const Decision& decision, Duration now) {
  const auto ack_at = [&](Duration due) { acks_.emplace(due, Ack{decision.id}); };
  std::visit(
      Overloaded{[&](const Place& place) {
                   const JobSpec& job = *place.job;
                   Task task{.serving = {place.placement.node, job.demand.resources.bandwidth}};
                   if (!is_scripted(job.key) || script_ended()) {
                     task.ends_at = now + job.duration.value_or(usual_run_time);
                   }
                   tasks_.emplace(TaskKey{job.key, place.attempt}, std::move(task));
                   ack_at(now);
                 },
                 [&](const Release& release) {
                   tasks_.erase({release.job, release.attempt});
                   ack_at(now);
                 },
                 [&](const Migrate& migrate) {
                   take_step(migrate);
                   ack_at(now + std::chrono::round<Duration>(script_length_ * step_length));
                 },
                 [&](const Status& status) {
                   answered_.insert(status.job.name);
                   if (status.status.state != JobState::waiting) {
                     started_.insert(status.job.name);
                   }
                 },
                 [](const auto&) {}},
      decision.payload);
}

void DemoFleet::take_step(const Migrate& migrate) {
  const Move& move = *migrate.move;
  const auto found = tasks_.find({migrate.job->key, move.source});
  if (found == tasks_.end()) {
    return;
  }
  Task& task = found->second;
  switch (migrate.step) {
    case Step::precopy:
    case Step::sync:
      task.incoming = {move.to.node, move.copy_rate};
      break;
    case Step::dual_write:
      task.incoming = {move.to.node, task.serving.rate};
      break;
    case Step::cutover:
      task.serving.node = move.to.node;
      task.incoming = {};
      break;
    case Step::release:
      moved_.insert(migrate.job->key.name);
      break;
    case Step::abort:
      task.incoming = {};
      break;
  }
}

FleetActivity DemoFleet::act(Duration now) {
  FleetActivity activity;
  while (!acks_.empty() && acks_.begin()->first <= now) {
    activity.events.push_back({.payload = acks_.extract(acks_.begin()).mapped()});
  }
  follow_script(now, activity);
  finish_due_tasks(now, activity);
  if (now >= next_samples_at_) {
    activity.samples = samples();
    next_samples_at_ = now + sample_interval;
  }
  return activity;
}

bool DemoFleet::script_ended() const {
  return next_beat_ == script.size();
}

/// A beat waits for the answer to the one before, so that a slow machine tells the same story.
void DemoFleet::follow_script(Duration now, FleetActivity& activity) {
  if (script_ended()) {
    return;
  }
  const Beat& beat = script.at(next_beat_);
  const std::string job{beat.job};
  const bool answered = next_beat_ == 0 || script.at(next_beat_ - 1).action != Action::submit ||
                        answered_.contains(std::string{script.at(next_beat_ - 1).job});
  const std::set<std::string>& ready =
      beat.action == Action::finish && job == migratable_job ? moved_ : started_;
  if (!answered || !acks_.empty() || now < last_beat_at_ + script_length_ * beat.pause ||
      (beat.action != Action::submit && !ready.contains(job))) {
    return;
  }
  switch (beat.action) {
    case Action::submit:
      activity.events.push_back(submit_of(beat));
      break;
    case Action::start_backup:
    case Action::end_backup:
      backup_running_ = beat.action == Action::start_backup;
      activity.remarks.push_back(
          backup_running_
              ? fmt::format(
                    "A backup that Weir knows nothing of wants {} of {}. Only samples show it.",
                    to_text(backup_rate), uplink_of(racks.front()))
              : fmt::format("The backup ends, and {} clears.", uplink_of(racks.front())));
      break;
    case Action::finish:
      activity.events.push_back({.payload = Finish{{job}}});
      std::erase_if(tasks_, [&](const auto& task) { return task.first.first == JobKey{job}; });
      break;
    case Action::rest:
      activity.remarks.emplace_back(
          "The script is over. Until the time is up, the fleet is yours.");
      break;
  }
  ++next_beat_;
  last_beat_at_ = now;
}

void DemoFleet::finish_due_tasks(Duration now, FleetActivity& activity) {
  std::erase_if(tasks_, [&](const auto& entry) {
    const auto& [job, attempt] = entry.first;
    const bool due = entry.second.ends_at && *entry.second.ends_at <= now;
    if (due) {
      activity.events.push_back({.payload = Finish{job, attempt.task, attempt.attempt}});
    }
    return due;
  });
}

/// The node's report as it would be if no link held anything back.
Sample DemoFleet::wanted_on(const std::string& node) const {
  std::map<std::pair<JobKey, std::int32_t>, BitsPerSecond> rates;
  for (const auto& [key, task] : tasks_) {
    for (const Flow* flow : {&task.serving, &task.incoming}) {
      if (flow->node == node) {
        rates[{key.first, key.second.task}] += flow->rate;
      }
    }
  }
  Sample sample{.node = node};
  for (const auto& [task, rate] : rates) {
    sample.tasks.push_back({task.first, task.second, rate});
  }
  return sample;
}

std::vector<Event> DemoFleet::samples() const {
  std::vector<Event> events;
  Sample uplinks;
  for (const std::string_view rack : racks) {
    std::vector<Sample> reports;
    BitsPerSecond wanted = backup_running_ && rack == racks.front() ? backup_rate : gigabits(0);
    for (int number = 1; number <= nodes_per_rack; ++number) {
      wanted += traffic_of(reports.emplace_back(wanted_on(node_name(rack, number))));
    }
    // A full uplink slows every flow by the same part.
    const double carried = link_rate.real() / std::max(wanted, link_rate).real();
    for (Sample& report : reports) {
      for (TaskSample& task : report.tasks) {
        task.used = BitsPerSecond{std::llround(task.used.value_or(gigabits(0)).real() * carried)};
      }
      report.links = {{.name = "eth0", .used = traffic_of(report)}};
      events.push_back({.payload = std::move(report)});
    }
    uplinks.links.push_back({.name = uplink_of(rack), .used = std::min(wanted, link_rate)});
  }
  events.push_back({.payload = std::move(uplinks)});
  return events;
}

}  // namespace weir
