#include "runtime/shadow.hpp"

#include <variant>

#include "codec/decision_codec.hpp"
#include "core/fleet/image.hpp"

namespace weir {

std::vector<Event> adapt_for_shadow(Event event) {
  std::vector<Event> events;
  if (auto* finish = std::get_if<Finish>(&event.payload)) {
    finish->attempt.reset();
  } else if (auto* report = std::get_if<Report>(&event.payload);
             report != nullptr && report->tasks) {
    for (const ReportedTask& task : *report->tasks) {
      if (task.ended) {
        events.push_back({event.time, Finish{task.job, task.task, std::nullopt, task.error}});
      }
    }
    report->tasks.reset();
  }
  if (!std::holds_alternative<Ack>(event.payload)) {
    events.push_back(std::move(event));
  }
  return events;
}

std::vector<Event> acks_for(const std::vector<Decision>& decisions) {
  std::vector<Event> acks;
  for (const Decision& decision : decisions) {
    if (is_command(decision)) {
      acks.push_back({.payload = Ack{.decision = decision.id}});
    }
  }
  return acks;
}

std::vector<Event> acks_for_unanswered(Engine& engine) {
  std::vector<Event> acks;
  for (const DecisionId id : engine.view().ledger->unanswered()) {
    acks.push_back({.payload = Ack{.decision = id}});
  }
  return acks;
}

}  // namespace weir
