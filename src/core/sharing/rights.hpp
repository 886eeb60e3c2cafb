// Whose tasks a waiting job may take the place of, and on what ground.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "core/sharing/quota.hpp"

namespace weir {

enum class Ground : std::uint8_t {
  reservation,  // The job is within its pool's reservation, and the victim's pool borrows.
  share,        // The job is within its pool's entitlement, and the victim's pool keeps its own.
  priority,     // They are in one pool.
  owner         // The victim borrows, in a leased cluster that the job owns.
};

/// What a plan has come to so far, on top of the pools' figures.
struct Draft {
  std::int64_t tasks = 0;                              // Of the waiting job.
  std::map<std::pair<PoolId, ResourceId>, Sum> taken;  // From victims, with all beneath the pool.
};

/// It reads the pools, which must be fresh and must not change while it is used.
class Rights {
 public:
  Rights(const Pools& pools, Waiter waiter);

  /// Whether so many tasks might have a ground against a task of their own pool, or of another.
  [[nodiscard]] bool outranks_any() const;
  [[nodiscard]] bool is_owed(std::int64_t tasks) const;
  [[nodiscard]] bool is_below_share(std::int64_t tasks) const;

  /// False if so many tasks can have no ground against any task in that pool, and none there is
  /// being released that could be of use.
  [[nodiscard]] bool may_take_from(std::string_view pool, std::int64_t tasks) const;

  /// Against so many tasks of `victim`, all at once. It does not ask whether they are preemptible.
  [[nodiscard]] std::optional<Ground> ground(const JobSpec& victim, std::int64_t tasks,
                                             const Draft& draft) const;
  /// Whether it would have a ground against the holder's tasks if they ran.
  [[nodiscard]] bool passes(const JobSpec& holder, std::int64_t held, std::int64_t tasks) const;
  /// Whether the job outranks a task of its own pool.
  [[nodiscard]] bool could_pass_on(const JobSpec& job) const;
  /// Takes so many tasks of `victim` into the draft; a negative number gives them back.
  void take(const JobSpec& victim, std::int64_t tasks, Draft& draft) const;

  /// The first limit that the draft would pass, once all that is being released has gone.
  [[nodiscard]] std::optional<std::pair<PoolId, ResourceId>> passed_limit(const Draft& draft) const;
  [[nodiscard]] bool lies_in(std::string_view pool, PoolId top) const;
  [[nodiscard]] bool takes(const JobSpec& job, ResourceId resource) const;

  /// For the victim's `release`.
  [[nodiscard]] std::string describe(Ground ground, const JobSpec& victim) const;

 private:
  /// The pools from a leaf up to, but without, the first that it has in common with another.
  using Branch = std::span<const PoolId>;
  struct Side;

  [[nodiscard]] std::pair<Branch, Branch> branches(std::string_view pool) const;
  [[nodiscard]] bool outranks(const JobSpec& victim, const Draft& draft) const;
  [[nodiscard]] Branch whole_branch() const;
  [[nodiscard]] Side own_side(Branch branch, const Draft& draft) const;
  /// The resource by which the side is within a reservation, if it is.
  [[nodiscard]] std::optional<ResourceId> guarantee(const Side& side) const;
  [[nodiscard]] bool borrows(const Side& side, ResourceId resource) const;
  enum class Rounding : std::uint8_t { down, up };
  [[nodiscard]] double bound(PoolId pool, const Portion& each, Rounding rounding) const;
  [[nodiscard]] bool within_share(const Side& side, Rounding rounding) const;
  [[nodiscard]] bool keeps_share(const Side& side, std::int64_t tasks, Rounding rounding) const;
  [[nodiscard]] bool asks_for(ResourceId resource) const;

  const Pools& pools_;
  Waiter waiter_;
  PoolId leaf_;
  Ask ask_;
};

}  // namespace weir
