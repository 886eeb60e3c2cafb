#include "kubernetes/outbox.hpp"

#include <fmt/format.h>

#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/lookup.hpp"

namespace weir::kubernetes {

std::string stamp_of(WallTime time) {
  return time_text(std::chrono::floor<std::chrono::seconds>(time));
}

void Outbox::send(Stage stage, Event event, Subject subject) {
  stages_.at(static_cast<std::size_t>(stage)).emplace_back(std::move(event), std::move(subject));
}

void Outbox::note(const Reference& about, const std::string& reason, const std::string& message,
                  bool is_warning, WallTime now) {
  call(
      {.path = fmt::format("/api/v1/namespaces/{}/events",
                           about.space.empty() ? "default" : about.space),
       .body = fmt::format(
           R"({{"metadata":{{"generateName":"weir-"}},"source":{{"component":"weir"}},"count":1,)"
           R"("involvedObject":{{"apiVersion":"v1","kind":"{0}","namespace":{1},"name":{2},"uid":{3}}},)"
           R"("type":"{4}","reason":{5},"message":{6},"firstTimestamp":"{7}","lastTimestamp":"{7}"}})",
           about.space.empty() ? "Node" : "Pod", json_string(about.space), json_string(about.name),
           json_string(about.uid), is_warning ? "Warning" : "Normal", json_string(reason),
           json_string(message), stamp_of(now)),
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
