#include "codec/pool_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "codec/resource_list.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

/// Goes from the leaves up. A reservation that is too large by itself is reported where it stands,
/// and the sums that it is part of are then not reported too.
class PoolChecker {
 public:
  explicit PoolChecker(const std::vector<PoolSpec>& pools) : pools_{&pools} {}

  std::vector<PoolFault> check() && {
    const std::set<std::string_view> paths = pool_paths(*pools_);
    for (const std::string_view path : paths | std::views::reverse) {
      Amounts reserved = std::move(beneath_[path]);
      if (const PoolSpec* pool = find(path)) {
        check_sums(*pool, reserved);
        for (const auto& [resource, amount] : pool->reservation) {
          check_against_limits(*pool, resource, amount);
          check_against_parent(*pool, resource, amount);
          reserved[resource] = amount;
        }
      }
      add(beneath_[parent_pool(path)], reserved);
    }
    return std::move(faults_);
  }

 private:
  [[nodiscard]] const PoolSpec* find(std::string_view path) const {
    const auto found = std::ranges::lower_bound(*pools_, path, std::less<>{}, &PoolSpec::path);
    return found != pools_->end() && found->path == path ? &*found : nullptr;
  }

  void check_against_limits(const PoolSpec& pool, const std::string& resource, Sum amount) {
    bool reported = false;
    for (std::string_view path = pool.path; !path.empty(); path = parent_pool(path)) {
      const PoolSpec* above = find(path);
      if (above == nullptr || !above->limit.contains(resource) ||
          amount <= above->limit.at(resource)) {
        continue;
      }
      if (above != &pool) {
        passed_limits_.emplace(above, resource);
      }
      if (!std::exchange(reported, true)) {
        const std::string limit = exact_amount_text(resource, above->limit.at(resource));
        report(pool, resource, amount,
               above == &pool
                   ? "its own limit of " + limit
                   : fmt::format("the limit of {} that {} sets for all beneath it", limit, path));
      }
    }
  }

  /// A parent that gives no reservation passes its children's on to the pool above it.
  void check_against_parent(const PoolSpec& pool, const std::string& resource, Sum amount) {
    for (auto path = parent_pool(pool.path); !path.empty(); path = parent_pool(path)) {
      const PoolSpec* above = find(path);
      if (above == nullptr || !above->reservation.contains(resource)) {
        continue;
      }
      if (const Sum most = above->reservation.at(resource); amount > most) {
        passed_reservations_.emplace(above, resource);
        report(pool, resource, amount,
               fmt::format("the {} that its {} {} reserves", exact_amount_text(resource, most),
                           path == parent_pool(pool.path) ? "parent" : "ancestor", path));
      }
      return;
    }
  }

  void check_sums(const PoolSpec& pool, const Amounts& children) {
    for (const auto& entry : children) {
      const std::string& resource = entry.first;
      const bool reserves = pool.reservation.contains(resource);
      const Amounts& bounds = reserves ? pool.reservation : pool.limit;
      const auto bound = bounds.find(resource);
      if (bound == bounds.end() || entry.second <= bound->second ||
          (reserves ? passed_reservations_ : passed_limits_).contains({&pool, resource})) {
        continue;
      }
      const std::string_view kind = reserves ? "reservation" : "limit";
      faults_.push_back(
          {pool.path, fmt::format("{}.{}", kind, resource),
           fmt::format("the pools beneath {} together reserve {} {}, more than its {} of {}",
                       pool.path, exact_amount_text(resource, entry.second), resource, kind,
                       exact_amount_text(resource, bound->second))});
    }
  }

  void report(const PoolSpec& pool, const std::string& resource, Sum amount,
              std::string_view bound) {
    faults_.push_back({pool.path, "reservation." + resource,
                       fmt::format("{} reserves {} {}, more than {}", pool.path,
                                   exact_amount_text(resource, amount), resource, bound)});
  }

  const std::vector<PoolSpec>* pools_;
  std::map<std::string_view, Amounts> beneath_;  // What each pool's children reserve together.
  // The bounds that one reservation beneath them passes by itself.
  std::set<std::pair<const PoolSpec*, std::string>> passed_limits_;
  std::set<std::pair<const PoolSpec*, std::string>> passed_reservations_;
  std::vector<PoolFault> faults_;
};

/// The built-in resource that `name` is but for its letter case, a plural or a vendor's prefix.
std::optional<std::string_view> resembled_resource(const std::string& name) {
  const std::string plain = lower_case(name.substr(name.rfind('/') + 1));
  for (const std::string_view known : built_in_resources) {
    const bool alike = plain == known || plain == std::string{known} + 's' ||
                       (plain.size() >= 3 && known.starts_with(plain));
    if (alike) {
      return name == known ? std::nullopt : std::optional{known};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<PoolFault> pool_faults(const std::vector<PoolSpec>& pools) {
  return PoolChecker{pools}.check();
}

std::set<std::string_view> pool_paths(const std::vector<PoolSpec>& pools) {
  std::set<std::string_view> paths;
  for (const PoolSpec& pool : pools) {
    for (std::string_view path = pool.path; !path.empty(); path = parent_pool(path)) {
      paths.insert(path);
    }
  }
  return paths;
}

std::vector<std::string> pool_warnings(const std::vector<PoolSpec>& pools) {
  std::vector<std::string> warnings;
  std::set<std::string_view> seen;
  for (const PoolSpec& pool : pools) {
    const auto check = [&](const auto& by_resource) {
      for (const std::string& name : by_resource | std::views::keys) {
        if (const auto known = seen.insert(name).second ? resembled_resource(name) : std::nullopt) {
          warnings.push_back(
              fmt::format("pool {}: {} counts as a resource of your own; did you mean '{}'?",
                          pool.path, in_quotes(name), *known));
        }
      }
    };
    check(pool.reservation);
    check(pool.limit);
    check(pool.shares);
  }
  return warnings;
}

}  // namespace weir
