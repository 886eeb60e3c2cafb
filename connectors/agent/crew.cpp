#include "connectors/agent/crew.hpp"

#include <fmt/format.h>

#include <map>

#include "agent/procedure.hpp"
#include "runtime/log.hpp"

namespace weir::agent {
namespace {

constexpr auto duty_names =
    std::to_array<std::string_view>({"start", "PRECOPY", "SYNC", "DUAL_WRITE", "CUTOVER",
                                     "drain and stop", "stop", "clear away", "renew the limits"});

std::string subject_of(const Work& work) {
  return fmt::format("task {} of {}, attempt {} ({})", work.key.task, to_text(work.key.job),
                     work.copy.attempt(), work.copy.id());
}

}  // namespace

void Crew::start(Work work, bool waits, const std::vector<Nic>& nics) {
  Hand& hand = hands_.emplace_back();
  hand.work = std::move(work);
  hand.waits = waits;
  hand.thread = std::jthread{[this, &hand, nics](const std::stop_token& stop) {
    hand.error = (hand.waits ? await_end : carry_out)(hand.work, config_, nics, machine_, stop);
    hand.done = true;
    bell_.ring();
  }};
}

void Crew::launch(Work work, const std::vector<Nic>& nics) {
  start(std::move(work), false, nics);
}

void Crew::collect(Roster& roster) {
  hands_.remove_if([&](Hand& hand) {
    if (!hand.done) {
      return false;
    }
    const Severity severity = hand.error.empty() ? Severity::info : Severity::warning;
    if (!hand.waits) {
      log(severity, fmt::format("{}: {}: {}", subject_of(hand.work),
                                duty_names.at(static_cast<std::size_t>(hand.work.duty)),
                                hand.error.empty() ? "done" : hand.error));
      roster.complete(hand.work, hand.error);
    } else if (!hand.thread.get_stop_token().stop_requested()) {
      log(severity, fmt::format("{} has ended{}{}", subject_of(hand.work),
                                hand.error.empty() ? "" : ": ", hand.error));
      roster.note_end(hand.work.key, hand.work.copy.number, hand.error);
    }
    return true;
  });
}

void Crew::follow(const Roster& roster, const std::vector<Nic>& nics) {
  std::map<std::uint16_t, std::pair<const TaskKey*, const Copy*>> running;
  for (const auto& [key, task] : roster.state().tasks) {
    for (const Copy& copy : task.copies) {
      if (copy.stage >= Stage::started && !copy.leaving && !copy.discarded &&
          config_.hooks.contains(Hook::wait)) {
        running.try_emplace(copy.number, &key, &copy);
      }
    }
  }
  for (Hand& hand : hands_) {
    if (hand.waits ? running.erase(hand.work.copy.number) == 0 : roster.withdrawn(hand.work)) {
      hand.thread.request_stop();
    }
  }
  for (const auto& [number, found] : running) {
    start({.key = *found.first, .copy = *found.second}, true, nics);
  }
}

}  // namespace weir::agent
