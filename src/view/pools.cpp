#include <algorithm>
#include <numeric>

#include "view/census.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

Json pool_json(const std::string& path, const PoolUse& pool) {
  Json resources = Json::object();
  for (const auto& [name, figures] : pool.resources) {
    const auto units = static_cast<double>(units_in_one(name));
    const auto whole = [&](std::optional<double> value) {
      return value ? Json(*value / units) : Json{};
    };
    resources[name] = {{"used", figures.used / units},
                       {"waiting", figures.waiting / units},
                       {"reservation", whole(figures.reservation)},
                       {"limit", whole(figures.limit)},
                       {"entitlement", whole(figures.entitlement)}};
  }
  return {{"path", path},
          {"configured", pool.configured},
          {"running_jobs", pool.running_jobs},
          {"waiting_jobs", pool.waiting_jobs},
          {"resources", std::move(resources)}};
}

template <typename Names, typename Counts>
Json counts_json(const Names& names, const Counts& counts) {
  Json json = Json::object();
  for (std::size_t index = 0; index < names.size(); ++index) {
    json[std::string{names.at(index)}] = counts.at(index);
  }
  return json;
}

}  // namespace

Json list_pools(Board& board, const Query& query) {
  const std::string top = query.pool();
  const std::map<std::string, PoolUse> pools = count_pools(board);
  // With a slash lower than any letter, each pool's children follow it.
  std::deque<std::string> sort_keys;
  Pager<const decltype(pools)::value_type*> pager{query};
  for (const auto& entry : pools) {
    if (query.sees(entry.first) && pool_within(entry.first, top)) {
      std::string& key = sort_keys.emplace_back(entry.first);
      std::ranges::replace(key, '/', '\1');
      pager.offer({.name = key.c_str()}, &entry);
    }
  }
  return pager.page(board,
                    [](const auto* entry) { return pool_json(entry->first, entry->second); });
}

Json overview(Board& board, const Query& query) {
  const JobCensus jobs = count_jobs(board, query.scope);
  const FleetCensus fleet = count_fleet(board);
  Json reasons = Json::object();
  for (std::size_t reason = 1; reason < reason_count; ++reason) {
    if (jobs.waiting.at(reason) > 0) {
      reasons[std::string{to_text(static_cast<Reason>(reason))}] = jobs.waiting.at(reason);
    }
  }
  Json json = stamped(board);
  json.update({{"running_jobs", jobs.running},
               {"waiting_jobs", std::reduce(jobs.waiting.begin(), jobs.waiting.end())},
               {"reasons", std::move(reasons)},
               {"running_tasks", jobs.running_tasks},
               {"starting_tasks", jobs.starting_tasks},
               {"waiting_tasks", jobs.waiting_tasks},
               {"nodes", counts_json(standing_names, fleet.nodes)},
               {"links", counts_json(condition_names, fleet.links)},
               {"accelerators", fleet.accelerators.count},
               {"booked_accelerators", json_of(fleet.accelerators.booked)},
               {"migrations", board.migrations().moving().size()},
               {"migration_paused", board.mirror().ledger().migration_paused()}});
  return json;
}

}  // namespace weir::view
