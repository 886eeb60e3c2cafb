#include "kubernetes/outbox.hpp"

#include "codec/time.hpp"
#include "core/model/lookup.hpp"

namespace weir::kubernetes {

std::string stamp_of(WallTime time) {
  return time_text(std::chrono::floor<std::chrono::seconds>(time));
}

void Outbox::send(Stage stage, Event event, Subject subject) {
  stages_.at(static_cast<std::size_t>(stage)).emplace_back(std::move(event), std::move(subject));
}

void Outbox::note(Json about, const std::string& reason, const std::string& message,
                  bool is_warning, WallTime now) {
  const std::string space = about.value("namespace", "default");
  const std::string stamp = stamp_of(now);
  about["apiVersion"] = "v1";
  call({.path = "/api/v1/namespaces/" + space + "/events",
        .body = to_bytes({{"metadata", {{"generateName", "weir-"}}},
                          {"involvedObject", std::move(about)},
                          {"type", is_warning ? "Warning" : "Normal"},
                          {"reason", reason},
                          {"message", message},
                          {"source", {{"component", "weir"}}},
                          {"firstTimestamp", stamp},
                          {"lastTimestamp", stamp},
                          {"count", 1}}),
        .urgent = false});
}

std::vector<Event> Outbox::take_events() {
  std::vector<Event> events;
  for (auto& stage : stages_) {
    for (auto& [event, subject] : std::exchange(stage, {})) {
      if (!subject.node.empty() || !subject.pods.empty()) {
        subjects_.emplace_hint(subjects_.end(), taken_, std::move(subject));
      }
      ++taken_;
      events.push_back(std::move(event));
    }
  }
  return events;
}

const Subject* Outbox::subject_of(std::int64_t event) const {
  return lookup(subjects_, event);
}

void Outbox::commit(std::int64_t events) {
  committed_ = events;
  subjects_.erase(subjects_.begin(), subjects_.lower_bound(events));
}

}  // namespace weir::kubernetes
