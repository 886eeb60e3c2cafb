#include "sim/sharing/quotas.hpp"

#include <algorithm>
#include <map>

#include "core/model/lookup.hpp"

namespace weir::sharing {
namespace {

/// One pool's demand for one resource.
struct Profile {
  Sum level = 0;
  Duration since{};
  std::map<Sum, Duration> time_at;
};

using Profiles = std::map<std::string, Profile>;  // By pool.

/// From one level of a pool's demand to the next above it.
struct Rise {
  Duration used{};  // For how long the demand is at least the upper level.
  const std::string* pool = nullptr;
  Sum amount = 0;
};

std::map<std::string, Profiles> profiles_by_resource(const InstanceList& list) {
  std::map<std::string, Profiles> profiles;
  for (const Turn& turn : turns_of(list)) {
    const Shape& shape = list.shapes[list.instances[turn.instance].shape];
    for (const auto& [resource, amount] : amounts_of(shape.resources)) {
      Profile& profile = profiles[resource][pool_of(shape)];
      if (profile.level > 0 && turn.time > profile.since) {
        profile.time_at[profile.level] += turn.time - profile.since;
      }
      profile.level += turn.arrives ? amount : -amount;
      profile.since = turn.time;
    }
  }
  return profiles;
}

/// The longest used first, which within a pool is the lowest first.
std::vector<Rise> rises_of(const Profiles& profiles) {
  std::vector<Rise> rises;
  for (const auto& [pool, profile] : profiles) {
    Duration used{};
    for (const auto& [level, time] : profile.time_at) {
      used += time;
    }
    Sum below = 0;
    for (const auto& [level, time] : profile.time_at) {
      rises.push_back({used, &pool, level - below});
      used -= time;
      below = level;
    }
  }
  std::ranges::stable_sort(rises, std::greater{}, &Rise::used);
  return rises;
}

}  // namespace

std::vector<PoolSpec> reserve(const InstanceList& list, const Amounts& capacity) {
  std::map<std::string, Amounts> reservations;
  for (const Shape& shape : list.shapes) {
    reservations.try_emplace(pool_of(shape));
  }
  for (const auto& [resource, profiles] : profiles_by_resource(list)) {
    const Sum* all = lookup(capacity, resource);
    Sum left = all != nullptr ? *all : 0;
    for (const Rise& rise : rises_of(profiles)) {
      const Sum given = std::min(rise.amount, left);
      reservations.at(*rise.pool).try_emplace(resource, 0).first->second += given;
      left -= given;
    }
  }
  std::vector<PoolSpec> pools;
  pools.reserve(reservations.size());
  for (auto& [path, reservation] : reservations) {
    pools.push_back({.path = path, .reservation = std::move(reservation)});
  }
  return pools;
}

std::vector<PoolSpec> as_fixed_quotas(std::vector<PoolSpec> pools) {
  for (PoolSpec& pool : pools) {
    pool.limit = pool.reservation;
  }
  return pools;
}

}  // namespace weir::sharing
