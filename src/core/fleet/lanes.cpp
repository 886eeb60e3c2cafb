#include "core/fleet/lanes.hpp"

#include <algorithm>

namespace weir {

void Lanes::clear() {
  lanes_.assign(pools_.tree().size(), {});
  masks_.assign(lanes_.size(), 0);
}

Lanes::Mask Lanes::mask_of(std::optional<Reliefs> needs) {
  return static_cast<Mask>(needs ? needs->to_ulong() : 1U << open_bit);
}

void Lanes::insert(PoolId leaf, std::optional<Reliefs> needs, Rank head) {
  lanes_[leaf].heads[mask_of(needs)].insert(head);
  count(leaf, mask_of(needs), 1);
}

void Lanes::erase(PoolId leaf, std::optional<Reliefs> needs, Rank head) {
  lanes_[leaf].heads.at(mask_of(needs)).erase(head);
  count(leaf, mask_of(needs), -1);
}

void Lanes::count(PoolId leaf, Mask mask, std::int32_t sign) {
  for (const PoolId pool : pools_.tree().pool(leaf).line) {
    unsigned present = 0;
    for (std::size_t bit = 0; bit <= open_bit; ++bit) {
      std::int32_t& classes = lanes_[pool].classes.at(bit);
      classes += ((unsigned{mask} >> bit) & 1U) != 0 ? sign : 0;
      present |= classes > 0 ? 1U << bit : 0;
    }
    masks_[pool] = static_cast<Mask>(present);
  }
}

bool Lanes::any_open_beside(PoolId leaf, Reliefs offered) const {
  for (std::size_t bit = 0; bit <= open_bit; ++bit) {
    if (((unsigned{opened_by(offered)} >> bit) & 1U) != 0 &&
        lanes_[PoolTree::root].classes.at(bit) > lanes_[leaf].classes.at(bit)) {
      return true;
    }
  }
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is limited.
Rank Lanes::first_open(PoolId pool, Reliefs offered) const {
  std::optional<Rank> first;
  for (const auto& [mask, heads] : lanes_[pool].heads) {
    if ((mask & opened_by(offered)) != 0 && !heads.empty()) {
      first = std::min(*heads.begin(), first.value_or(*heads.begin()));
    }
  }
  const std::vector<PoolId>& children = pools_.tree().pool(pool).children;
  const Turn* next = nullptr;
  for (const PoolId child : children) {
    if (is_open(child, offered) && (next == nullptr || pools_.turn(child) < *next)) {
      next = &pools_.turn(child);
    }
  }
  for (const PoolId child : children) {
    if (is_open(child, offered) && pools_.turn(child) == *next) {
      const Rank head = first_open(child, offered);
      first = first && first->job < head.job ? first : head;
    }
  }
  return first.value();
}

std::vector<JobId> Lanes::needing(Reliefs reliefs) const {
  std::vector<JobId> jobs;
  const Mask wanted = mask_of(reliefs);
  for (PoolId pool = 0; (masks_[PoolTree::root] & wanted) != 0 && pool < lanes_.size(); ++pool) {
    for (const auto& [mask, heads] : lanes_[pool].heads) {
      if ((mask & wanted) != 0) {
        std::ranges::transform(heads, std::back_inserter(jobs), &Rank::job);
      }
    }
  }
  return jobs;
}

}  // namespace weir
