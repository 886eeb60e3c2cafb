// The calls that change a pod: one at a time for each, repeated until the API gives a clear answer.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/model/agenda.hpp"
#include "kubernetes/outbox.hpp"
#include "kubernetes/store.hpp"

namespace weir::kubernetes {

/// Each function that asks for a call may be called at every look at the pod, and makes the call
/// only when it is due. An answer makes the pod dirty.
class Errands {
 public:
  Errands(Store& store, Outbox& outbox, const Now& now)
      : store_(store), outbox_(outbox), now_(now) {}

  /// `note` is for the Event that follows a success.
  void bind(const Pod& pod, DecisionId command, const std::string& node, const std::string& note);
  void change_claim(const std::string& uid, DecisionId command, Call call);
  void evict(const Pod& pod, DecisionId command, std::optional<Duration> longest_grace,
             const std::string& note);
  /// Asks whether the pod could be evicted, and returns whether it could.
  bool probe(const Pod& pod, DecisionId command);
  /// Returns whether it holds no devices, or they cannot be taken back.
  bool release_claims(const std::string& uid);
  /// Puts the reason for waiting in its condition, and in an Event.
  void tell(const Pod& pod, const std::string& message);

  void answer(std::uint64_t id, const Reply& reply);

  /// Also where the watch has yet to show the binding.
  [[nodiscard]] const std::string& node_of(const Pod& pod) const;
  /// Likewise with an eviction.
  [[nodiscard]] bool is_leaving(const Pod& pod) const;
  /// Whether a call for it is under way, or a binding may have been made unseen.
  [[nodiscard]] bool in_doubt(const std::string& uid) const;
  /// The nodes to which a pod may be bound although the watch does not show it there.
  [[nodiscard]] Names unseen_targets() const;
  /// Why the API will not carry the command out; empty while it may.
  [[nodiscard]] std::string refusal(const std::string& uid, DecisionId command) const;

  /// Those of which a pod has been evicted since the last call.
  Names take_struck_gangs() { return std::exchange(struck_gangs_, {}); }

  void look_again(const std::string& uid, Duration when);
  /// Makes the pods dirty whose time has come.
  void wake_due();
  [[nodiscard]] std::optional<Duration> next_wake() const { return agenda_.first(); }
  /// For a pod that has gone.
  void forget(const std::string& uid);

 private:
  enum class Errand : std::uint8_t { bind, claim, evict, probe, tell };
  struct Pending {
    std::string uid;
    Errand errand = Errand::bind;
    Reference about;
    std::string note;
    std::string node;
    std::string gang;
  };
  /// Telling goes on beside the rest.
  struct Lane {
    bool busy = false;
    std::string last;  // The call, which is not repeated before `retry`.
    Duration retry{};
    int failures = 0;
  };
  struct Progress {
    Lane acting;
    Lane telling;
    DecisionId command;  // That the next two are about.
    std::string refusal;
    bool passed = false;
    std::string target;  // Of the last binding that was sent.
    std::string node;
    bool evicted = false;
    Duration doubt_ends{};
  };

  void start(const Pending& pending, DecisionId command, Call call);
  void start_eviction(const Pod& pod, DecisionId command, Errand errand, Json options,
                      const std::string& note);
  void succeed(const Pending& pending, Progress& progress);
  void fail(const Pending& pending, Progress& progress, const Reply& reply);

  Store& store_;
  Outbox& outbox_;
  const Now& now_;
  absl::node_hash_map<std::string, Progress> progress_;
  absl::node_hash_map<std::uint64_t, Pending> pending_;
  std::uint64_t last_id_ = 0;
  Names struck_gangs_;
  Agenda<std::string, Duration> agenda_;
  std::map<std::string, Duration> wakes_;  // As in the agenda.
};

/// "403: pods is forbidden", from a Status.
std::string describe(const Reply& reply);

}  // namespace weir::kubernetes
