#include "codec/pool_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "codec/pool_checks.hpp"
#include "codec/resource_list.hpp"
#include "codec/setting_syntax.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

constexpr auto pool_keys =
    std::to_array<std::string_view>({"path", "reservation", "limit", "share"});
/// Only the ratios of shares count, and sums of them must stay far from overflow.
constexpr double largest_share = 1e9;

double parse_share(const std::string& text) {
  double share = 0;
  const bool is_number = absl::SimpleAtod(text, &share);
  if (is_number && share < 0) {
    Field{}.refuse(fmt::format("{} is negative; a share is a weight, from 0 up", in_quotes(text)));
  }
  if (!is_number || std::isnan(share) || share > largest_share) {
    refuse_bounds(text, fmt::format("a number from 0 to {:.0f}", largest_share));
  }
  return std::abs(share);  // Turns -0 into 0.
}

/// A pool, and where the file says what of it.
struct ListedPool {
  PoolSpec spec;
  ConfigEntry item;
  std::map<std::string, int> lines;  // By key within the item: "limit.gpu".
};

class PoolReader {
 public:
  PoolReader(const ConfigEntry& item, ConfigWalk& walk) : pool_{.item = item}, walk_{&walk} {}

  /// Its path is empty where the file gives no usable one.
  ListedPool read() && {
    const ConfigEntry& item = pool_.item;
    if (!item.value.IsMap() || !item.value["path"]) {
      walk_->note(item.line, item.key,
                  "a pool needs a 'path', as in '- {path: /ml, reservation: {gpu: 8}}'");
    }
    if (item.value.IsMap()) {
      for (const ConfigEntry& entry : walk_->entries_of(item)) {
        walk_->attempt(entry, [&] { read_key(entry); });
      }
    }
    return std::move(pool_);
  }

 private:
  void read_key(const ConfigEntry& entry) {
    pool_.lines.emplace(entry.name, entry.line);
    if (entry.name == "path") {
      pool_.spec.path = parse_pool(single_value(entry.value));
    } else if (entry.name == "reservation") {
      read_amounts(entry, pool_.spec.reservation);
    } else if (entry.name == "limit") {
      read_amounts(entry, pool_.spec.limit);
    } else if (entry.name == "share") {
      read_shares(entry);
    } else {
      Field{}.refuse("unknown key; " + suggestion(entry.name, pool_keys));
    }
  }

  /// Calls `take(resource, text)`. A resource may be named as in Kubernetes: "example.com/dongle".
  template <typename Take>
  void each_resource(const ConfigEntry& map, Take take) {
    for (const ConfigEntry& entry : walk_->entries_of(map, "/")) {
      pool_.lines.emplace(map.name + '.' + entry.name, entry.line);
      walk_->attempt(entry,
                     [&] { take(required_name(entry.name, {}), single_value(entry.value)); });
    }
  }

  void read_amounts(const ConfigEntry& map, Amounts& amounts) {
    if (!map.value.IsMap() && !map.value.IsNull()) {
      Field{}.refuse("expected amounts by resource, as in {gpu: 8, memory: 1Ti}");
    }
    each_resource(map, [&](const std::string& resource, const std::string& text) {
      amounts.emplace(resource, parse_amount(resource, text, {}));
    });
  }

  void read_shares(const ConfigEntry& entry) {
    if (!entry.value.IsMap()) {
      pool_.spec.share = parse_share(single_value(entry.value));
      return;
    }
    each_resource(entry, [&](const std::string& resource, const std::string& text) {
      const double share = parse_share(text);
      (resource == "default" ? pool_.spec.share : pool_.spec.shares[resource]) = share;
    });
  }

  ListedPool pool_;
  ConfigWalk* walk_;
};

}  // namespace

std::string parse_pool(const std::string& text) {
  std::string path = pool_path(text, {});
  if (path.empty() || path == "/") {
    Field{}.refuse("the root is the whole fleet; name a pool beneath it, such as /ml");
  }
  if (const auto depth = static_cast<std::size_t>(std::ranges::count(path, '/'));
      depth > limits::pool_depth) {
    Field{}.refuse(fmt::format("is {} levels deep; the limit is {}", depth, limits::pool_depth));
  }
  return path;
}

std::vector<PoolSpec> read_pools(const ConfigEntry& list, ConfigWalk& walk) {
  std::map<std::string, ListedPool> listed;
  for (const ConfigEntry& item :
       walk.items_of(list, limits::pools, "each pool begins with '- path:'")) {
    const ListedPool pool = PoolReader{item, walk}.read();
    if (pool.spec.path.empty()) {
      continue;
    }
    if (const auto [first, is_new] = listed.emplace(pool.spec.path, pool); !is_new) {
      walk.note(pool.lines.at("path"), item.key + ".path",
                fmt::format("{} is listed twice, first on line {}", in_quotes(pool.spec.path),
                            first->second.lines.at("path") + 1));
    }
  }
  std::vector<PoolSpec> pools;
  pools.reserve(listed.size());
  for (const auto& [path, pool] : listed) {
    pools.push_back(pool.spec);
  }
  if (const std::size_t count = pool_paths(pools).size(); count > limits::pools) {
    walk.note(list.line, list.key,
              fmt::format("makes {} pools with the parents that it implies; the limit is {}", count,
                          limits::pools));
    return pools;
  }
  for (const PoolFault& fault : pool_faults(pools)) {
    const ListedPool& pool = listed.at(fault.path);
    walk.note(pool.lines.at(fault.key), pool.item.key + '.' + fault.key, fault.cause);
  }
  return pools;
}

}  // namespace weir
