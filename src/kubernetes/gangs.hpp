// Counts a gang's pods, and keeps one that has only some of its places from holding them for long.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kubernetes/scene.hpp"

namespace weir::kubernetes {

struct Census {
  std::int64_t size = 1;    // That must run together.
  std::int64_t served = 0;  // Bound, or done.
  std::int64_t placed = 0;  // About to be bound.
  std::int64_t queued = 0;
  std::vector<const Pod*> free;      // Ready for a job, the oldest first.
  std::set<const Tracked*> waiting;  // Its jobs that have no place yet.
  bool making_room = false;          // Others are being evicted for a part of it.
  std::string fault;

  [[nodiscard]] std::int64_t present() const { return served + placed + queued + std::ssize(free); }
  [[nodiscard]] bool may_bind() const { return served + placed >= size; }
};

/// The pods of a gang that differ in shape or labels are several jobs. Each is placed whole or not
/// at all, and none is bound before all are placed.
class Gangs {
 public:
  explicit Gangs(Scene& scene) : scene_(scene) {}

  void begin_pass() { counted_.clear(); }
  /// It holds for the pass.
  const Census& census(const std::string& gang);
  /// Whether its jobs have to give up their places and their turn.
  bool must_disband(const std::string& gang);
  /// Whether this job of a gang of several may evict others. The largest goes first, and none does
  /// while another could never run.
  bool may_preempt(const std::string& gang, const Tracked& job);
  /// After Weir has evicted a member: if too few are left, they go too.
  void end_if_broken(const std::string& gang);
  /// Whether it has lately had to, and stays out of the queue meanwhile.
  bool rests(const std::string& gang);

 private:
  struct Course {
    std::optional<Duration> partial_since;
    Duration rests_until{};
  };

  void count(const Pod& pod, Census& census);
  void look_again(const std::string& gang, Duration when);

  Scene& scene_;
  std::map<std::string, Census> counted_;
  std::map<std::string, Course> courses_;
};

/// In the order of their creation, as far as the API tells it.
bool is_older(const Pod* one, const Pod* other);

}  // namespace weir::kubernetes
