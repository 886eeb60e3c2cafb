// The first job of each class of waiting work, by pool and by what blocks the class.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/fleet/ledger.hpp"
#include "core/placement/refusal.hpp"
#include "core/sharing/pools.hpp"

namespace weir {

/// A job's place within its pool: daemons first, then by priority, then by age.
struct Rank {
  std::int64_t urgency = 0;
  JobId job = 0;

  auto operator<=>(const Rank&) const = default;
};

/// A class is open if nothing blocks it, or if something that it needs is on offer.
class Lanes {
 public:
  explicit Lanes(const Pools& pools) : pools_(pools) { clear(); }

  /// Also for a change of the tree.
  void clear();
  void insert(PoolId leaf, std::optional<Reliefs> needs, Rank head);
  void erase(PoolId leaf, std::optional<Reliefs> needs, Rank head);

  [[nodiscard]] bool any_open(Reliefs offered) const { return is_open(PoolTree::root, offered); }
  /// Whether a pool other than this leaf has an open class.
  [[nodiscard]] bool any_open_beside(PoolId leaf, Reliefs offered) const;
  /// The first job of the pool whose turn it is. Between pools that are level, the older job's.
  /// `favoured` is a leaf whose turn it still is, if it has an open class.
  [[nodiscard]] Rank first_open(Reliefs offered, std::optional<PoolId> favoured) const {
    return first_open(favoured && is_open(*favoured, offered) ? *favoured : PoolTree::root,
                      offered);
  }
  /// The first jobs of the blocked classes that need any of these.
  [[nodiscard]] std::vector<JobId> needing(Reliefs reliefs) const;

 private:
  /// The reliefs, and one more bit for a class that needs none.
  static constexpr std::size_t open_bit = Reliefs{}.size();
  using Mask = std::uint16_t;
  struct Lane {
    std::map<Mask, std::set<Rank>> heads;              // Of a leaf.
    std::array<std::int32_t, open_bit + 1> classes{};  // For each bit, with all beneath.
  };

  static Mask mask_of(std::optional<Reliefs> needs);
  static Mask opened_by(Reliefs offered) { return mask_of(offered) | mask_of(std::nullopt); }
  void count(PoolId leaf, Mask mask, std::int32_t sign);
  [[nodiscard]] bool is_open(PoolId pool, Reliefs offered) const {
    return (masks_[pool] & opened_by(offered)) != 0;
  }
  [[nodiscard]] Rank first_open(PoolId pool, Reliefs offered) const;

  const Pools& pools_;
  std::vector<Lane> lanes_;
  std::vector<Mask> masks_;  // By pool: the bits for which it has classes.
};

}  // namespace weir
