// A gateway's picture of where each flow must go. It follows the commands of all nodes.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "agent/config.hpp"
#include "agent/copy.hpp"

namespace weir::agent {

// A removed node gets neither RELEASE nor ABORT, so a mirror must end by itself. After the switch
// it may be all that delivers, and outlasts the longest pause between two repeats of a CUTOVER.
inline constexpr Duration longest_trial = std::chrono::minutes{1};
inline constexpr Duration longest_mirror = std::chrono::hours{2};

struct Course {
  Ipv4 via;
  std::optional<Ipv4> mirror;  // The other end of a migration, which gets a copy of each packet.
  bool beacons = false;        // They show the target that the route is now its own.
  bool switched = false;

  bool operator==(const Course&) const = default;
};

struct Claim {
  Ipv4 flow;
  DecisionId first;  // Of two tasks that claim one address, the earlier has it.
  DecisionId last;
  std::optional<Course> course;  // None where the node has no route.
                                 // Of `last`.
  WallTime since;
  std::uint64_t epoch = 0;
  std::int32_t attempt = 0;
};

using Claims = std::map<TaskKey, Claim>;

class Steering {
 public:
  Steering(const FlowConfig& config, Claims claims);

  /// Decisions may come in any order. Throws std::runtime_error for a flow that cannot be steered.
  void follow(const PublishedDecision& published, WallTime now);
  /// Ends the mirrors and the beacons whose time is up.
  void expire(WallTime now);

  [[nodiscard]] std::map<Ipv4, Course> courses() const;
  [[nodiscard]] const Claims& claims() const { return claims_; }
  bool take_changed() { return std::exchange(changed_, false); }

 private:
  [[nodiscard]] std::optional<Ipv4> next_hop(const Placement& place) const;
  [[nodiscard]] std::optional<Course> course_in(const Migrate& migrate, bool mirrored) const;
  void claim(const PublishedDecision& published, const JobSpec& job, WallTime now);
  void end_job(const JobKey& job, DecisionId id);

  const FlowConfig& config_;
  std::multimap<std::string, const GatewayRoute*> routes_;  // By node.
  Claims claims_;
  std::map<JobKey, DecisionId> ended_;  // A job's end may be read before its places.
  std::deque<JobKey> ended_order_;
  bool changed_ = false;
};

}  // namespace weir::agent
