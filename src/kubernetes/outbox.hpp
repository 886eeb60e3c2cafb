// What the connector has to send: events to the engine, calls to the API, and lines to the log.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kubernetes/api.hpp"
#include "kubernetes/object.hpp"

namespace weir::kubernetes {

struct Now {
  WallTime wall;
  Duration steady{};
};

/// A batch of events may take several ticks. In this order no room is free for a moment that a pod
/// has, and no pod is placed before all that runs is booked.
enum class Stage : std::uint8_t { topology, adoption, answer, submission };

/// What an event was about, in case it is refused.
struct Subject {
  std::string node;
  std::vector<std::string> pods;
};

/// A pod or, with no namespace, a node.
struct Reference {
  std::string space;
  std::string name;
  std::string uid;
};

class Outbox {
 public:
  void send(Stage stage, Event event, Subject subject = {});
  void call(Call call) { calls_.push_back(std::move(call)); }
  void warn(std::string line) { warnings_.push_back(std::move(line)); }
  /// Makes an Event for `kubectl describe`.
  void note(const Reference& about, const std::string& reason, const std::string& message,
            bool is_warning, WallTime now);

  /// They are numbered on from those that were taken before.
  std::vector<Event> take_events();
  std::vector<Call> take_calls() { return std::exchange(calls_, {}); }
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

  /// Of an event that is not yet committed. Null where it has none.
  [[nodiscard]] const Subject* subject_of(std::int64_t event) const;
  /// So many events in all are in committed ticks.
  void commit(std::int64_t events);
  [[nodiscard]] bool all_committed() const { return committed_ == taken_; }

 private:
  std::array<std::vector<std::pair<Event, Subject>>,
             static_cast<std::size_t>(Stage::submission) + 1>
      stages_;
  std::map<std::int64_t, Subject> subjects_;
  std::int64_t taken_ = 0;
  std::int64_t committed_ = 0;
  std::vector<Call> calls_;
  std::vector<std::string> warnings_;
};

/// As Kubernetes writes a time: to the second.
std::string stamp_of(WallTime time);

}  // namespace weir::kubernetes
