#include "sim/sharing/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "sim/sharing/fleet.hpp"
#include "sim/sharing/quotas.hpp"

namespace weir::sharing {
namespace {

/// No two of the jobs share a node. Each is labelled with the bits of its number and shuns any job
/// that differs in one, which takes far fewer rules than naming all the others.
void keep_apart(const std::vector<JobSpec*>& jobs) {
  const std::string group = jobs.front()->key.name;
  const auto bits = static_cast<std::size_t>(std::bit_width(jobs.size() - 1));
  for (std::size_t number = 0; number < jobs.size(); ++number) {
    for (std::size_t bit = 0; bit < bits; ++bit) {
      const std::string label = fmt::format("group{}-bit{}", group, bit);
      const bool set = ((number >> bit) & 1U) != 0;
      jobs[number]->labels[label] = set ? "1" : "0";
      jobs[number]->layout.anti_affinity.push_back({.labels = {{label, set ? "0" : "1"}}});
    }
  }
}

}  // namespace

std::vector<JobSpec> jobs_for(const InstanceList& list, const TraceNodes& nodes) {
  const bool has_cpu_nodes =
      std::ranges::any_of(nodes, [](const auto& node) { return node->cards.empty(); });
  std::vector<JobSpec> jobs(list.shapes.size());
  std::map<std::pair<std::string, Labels>, std::vector<JobSpec*>> neighbours;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Shape& shape = list.shapes[index];
    JobSpec& job = jobs[index];
    job.key.name = std::to_string(index);
    job.pool = pool_of(shape);
    job.demand.resources = shape.resources;
    job.layout.max_per_node = shape.max_per_node;
    if (has_cpu_nodes && !shape.has_gpu()) {
      job.demand.selector = cpu_node_labels();
    }
    neighbours[{job.pool, job.demand.selector}].push_back(&job);
  }
  // The engine's limit is per job, and the trace's per application.
  for (const auto& [place, group] : neighbours) {
    if (std::ranges::any_of(group,
                            [](const JobSpec* job) { return job->layout.max_per_node > 0; })) {
      keep_apart(group);
    }
  }
  return jobs;
}

}  // namespace weir::sharing
