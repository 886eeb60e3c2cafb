#include "sim/demo_fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

enum class Action : std::uint8_t { submit, start_backup, end_backup, finish, rest };

struct Beat {
  double pause = 0;  // After the beat before, as a part of the script's length.
  Action action = Action::submit;
  std::string_view job;
  int gpus = 0;
  BitsPerSecond bandwidth;
};

constexpr std::array script{
    Beat{0.05, Action::submit, "embed", 1, gigabits(10)},
    Beat{0.10, Action::start_backup},
    Beat{0.20, Action::submit, "train", 4, gigabits(40)},
    Beat{0.15, Action::submit, "stream", 2, gigabits(70)},
    Beat{0.20, Action::end_backup},
    Beat{0.15, Action::finish, "embed"},
    Beat{0.05, Action::finish, "train"},
    Beat{0.05, Action::finish, "stream"},
    Beat{0.05, Action::rest},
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
  JobSpec job{.key = {std::string{beat.job}}};
  job.demand.resources.of(CardKind::gpu) = whole_card * beat.gpus;
  job.demand.resources.bandwidth = beat.bandwidth;
  return {.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}};
}

bool is_scripted(const JobKey& job) {
  return job.run.empty() && std::ranges::find(script, job.name, &Beat::job) != script.end();
}

}  // namespace

DemoFleet::DemoFleet(Duration duration)
    : script_length_(std::clamp<Duration>(duration * 4 / 5, 3s, 14s)) {}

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
  const auto ack = [&] { acks_.push_back({.payload = Ack{decision.id}}); };
  std::visit(Overloaded{[&](const Place& place) {
                          const JobSpec& job = *place.job;
                          Task task{place.placement.node, job.demand.resources.bandwidth};
                          if (!is_scripted(job.key) || script_ended()) {
                            task.ends_at = now + job.duration.value_or(usual_run_time);
                          }
                          tasks_.emplace(TaskKey{job.key, place.attempt}, std::move(task));
                          ack();
                        },
                        [&](const Release& release) {
                          tasks_.erase({release.job, release.attempt});
                          ack();
                        },
                        [&](const Migrate&) { ack(); },
                        [&](const Status& status) {
                          answered_.insert(status.job.name);
                          if (status.status.state != JobState::waiting) {
                            started_.insert(status.job.name);
                          }
                        },
                        [](const auto&) {}},
             decision.payload);
}

FleetActivity DemoFleet::act(Duration now) {
  FleetActivity activity{.events = std::exchange(acks_, {})};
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
  if (!answered || now < last_beat_at_ + script_length_ * beat.pause ||
      (beat.action == Action::finish && !started_.contains(job))) {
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
                    "A backup that Weir knows nothing of takes {} of {}. Only samples show it.",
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

std::vector<Event> DemoFleet::samples() const {
  const auto reading = [](std::string link, BitsPerSecond used) {
    return LinkSample{.name = std::move(link), .used = std::min(used, link_rate)};
  };
  std::vector<Event> events;
  Sample uplinks;
  for (const std::string_view rack : racks) {
    BitsPerSecond rack_traffic =
        backup_running_ && rack == racks.front() ? backup_rate : gigabits(0);
    for (int number = 1; number <= nodes_per_rack; ++number) {
      const std::string node = node_name(rack, number);
      BitsPerSecond traffic;
      for (const auto& [key, task] : tasks_) {
        traffic += task.node == node ? task.bandwidth : gigabits(0);
      }
      rack_traffic += traffic;
      events.push_back({.payload = Sample{.node = node, .links = {reading("eth0", traffic)}}});
    }
    uplinks.links.push_back(reading(uplink_of(rack), rack_traffic));
  }
  events.push_back({.payload = std::move(uplinks)});
  return events;
}

}  // namespace weir
