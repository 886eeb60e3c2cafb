#include "view/census.hpp"

#include <algorithm>

namespace weir::view {
namespace {

std::int64_t waiting_tasks_of(const JobLedger& job) {
  return job.outcome() ? 0 : job.count(TaskPhase::waiting) + job.count(TaskPhase::backing_off);
}

/// Tasks are counted by what they ask for, and turned into amounts once for each kind.
struct PoolTally {
  struct Tasks {
    std::int64_t booked = 0;
    std::int64_t waiting = 0;
  };

  std::int64_t running_jobs = 0;
  std::int64_t waiting_jobs = 0;
  std::map<Resources, Tasks> tasks;
};

void add_tally(PoolUse& pool, const PoolTally& tally) {
  pool.running_jobs += tally.running_jobs;
  pool.waiting_jobs += tally.waiting_jobs;
  for (const auto& [resources, tasks] : tally.tasks) {
    for (const auto& [name, amount] : amounts_of(resources)) {
      PoolFigures& figures = pool.resources[name];
      figures.used += static_cast<double>(amount * tasks.booked);
      figures.waiting += static_cast<double>(amount * tasks.waiting);
    }
  }
}

void add_terms(PoolUse& use, const Pools& pools, PoolId id) {
  use.configured = true;
  const std::vector<std::string>& names = pools.tree().resources();
  for (ResourceId resource = 0; resource < names.size(); ++resource) {
    const Terms& terms = pools.tree().pool(id).terms[resource];
    if (terms.mentioned || terms.reservation > 0 || use.resources.contains(names[resource])) {
      PoolFigures& figures = use.resources[names[resource]];
      figures.reservation = pools.reservation(id, resource);
      figures.entitlement = pools.entitlement(id, resource);
      if (terms.limit) {
        figures.limit = static_cast<double>(*terms.limit);
      }
    }
  }
}

}  // namespace

EngineTime status_since(const JobLedger& job) {
  if (present_gist(job).state == JobState::waiting || job.attempts().empty()) {
    return job.idle_since();
  }
  return std::ranges::min_element(job.attempts(), {},
                                  [](const auto& entry) { return entry.second.since; })
      ->second.since;
}

JobCensus count_jobs(Board& board, const std::string& scope) {
  JobCensus census;
  board.mirror().each_job([&](JobId, const JobLedger& job) {
    if (!scope.empty() && !pool_within(job.spec()->pool, scope)) {
      return;
    }
    if (const auto status = present_gist(job); status.state == JobState::waiting) {
      ++census.waiting.at(static_cast<std::size_t>(status.reason));
      census.longest_wait = std::max(census.longest_wait, board.now().engine - status_since(job));
    } else if (status.state == JobState::running) {
      ++census.running;
    }
    census.running_tasks += job.count(TaskPhase::running);
    census.starting_tasks += job.count(TaskPhase::placing);
    census.waiting_tasks += waiting_tasks_of(job);
  });
  return census;
}

FleetCensus count_fleet(Board& board) {
  FleetCensus census;
  each_node(board.mirror(), {},
            [&](const ClusterState& state, LinkReader&, const NodeAccount& node) {
              ++census.nodes.at(static_cast<std::size_t>(standing_of(node)));
              const Accelerators its = accelerators_of(state, node);
              census.accelerators.count += its.count;
              census.accelerators.booked += its.booked;
              census.accelerators.busy += its.busy;
            });
  each_link(board.mirror(), [&](const LinkPlace&, const LinkFacts& link) {
    ++census.links.at(static_cast<std::size_t>(link.condition));
  });
  return census;
}

std::map<std::string, PoolUse> count_pools(Board& board) {
  std::map<std::string, PoolTally> tallies;
  board.mirror().each_job([&](JobId, const JobLedger& job) {
    PoolTally& tally = tallies[job.spec()->pool];
    tally.running_jobs += present_gist(job).state == JobState::running ? 1 : 0;
    tally.waiting_jobs += present_gist(job).state == JobState::waiting ? 1 : 0;
    if (const std::int64_t waiting = waiting_tasks_of(job); waiting > 0) {
      tally.tasks[job.spec()->demand.resources].waiting += waiting;
    }
    for (const Holding& holding : job.holdings()) {
      tallies[holding.job->pool].tasks[holding.job->demand.resources].booked +=
          holding.staying + holding.leaving;
    }
  });
  std::map<std::string, PoolUse> pools;
  PoolUse& root = pools["/"];
  for (const auto& [path, tally] : tallies) {
    add_tally(root, tally);
    for (std::string_view above = path; above.size() > 1; above = parent_pool(above)) {
      add_tally(pools[std::string{above}], tally);
    }
  }

  const Accounts& accounts = board.mirror().accounts();
  for (const auto& [name, amount] : accounts.supply()) {
    root.resources[name].limit = static_cast<double>(amount);
  }
  root.configured = true;
  const PoolTree& tree = accounts.pools().tree();
  for (PoolId id = 1; id < tree.size(); ++id) {
    // The child that holds a parent's own jobs has the parent's path.
    if (const Pool& pool = tree.pool(id); pool.path != tree.pool(pool.parent()).path) {
      add_terms(pools[pool.path], accounts.pools(), id);
    }
  }
  return pools;
}

}  // namespace weir::view
