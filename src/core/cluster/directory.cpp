#include "core/cluster/directory.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"
#include "core/placement/matching.hpp"

namespace weir {
namespace {

std::pair<std::string, std::string> tag_of(const Affinity& rule) {
  if (rule.job.empty() && !rule.labels.empty()) {
    return *rule.labels.begin();
  }
  return {"", rule.job};
}

template <typename Map>
const typename Map::mapped_type& entry_or_empty(const Map& map, const typename Map::key_type& key) {
  static const typename Map::mapped_type none;
  const auto* entry = lookup(map, key);
  return entry != nullptr ? *entry : none;
}

template <typename Map, typename Id>
void strike(Map& map, const typename Map::key_type& key, Id id) {
  if (auto* ids = lookup(map, key); ids != nullptr && ids->erase(id) > 0 && ids->empty()) {
    map.erase(key);
  }
}

}  // namespace

bool selects(const Affinity& rule, const JobSpec& job) {
  return (rule.job.empty() || rule.job == job.key.name) &&
         std::ranges::includes(job.labels, rule.labels) && labels_pass(rule.match, job.labels);
}

bool keeps_to_one_cluster(const JobSpec& job) {
  if (job.kind == JobKind::daemon) {
    return false;
  }
  return job.min_tasks > 1 || (job.layout.topology && job.layout.topology->required) ||
         std::ranges::any_of(job.layout.affinity,
                             [&](const Affinity& rule) { return selects(rule, job); });
}

void Directory::add(NodeId id, const NodeSpec& node) {
  for (const auto& [label, value] : node.labels) {
    domains_[label][value].insert(id);
  }
}

void Directory::remove(NodeId id, const NodeSpec& node) {
  for (const auto& [label, value] : node.labels) {
    strike(domains_.at(label), value, id);
    if (domains_.at(label).empty()) {
      domains_.erase(label);
    }
  }
}

template <typename Visit>
void Directory::each_entry(const JobSpec& job, Visit visit) {
  visit(tagged_, Tag{"", job.key.name});
  for (const auto& label : job.labels) {
    visit(tagged_, label);
  }
  for (const Affinity& rule : job.layout.anti_affinity) {
    visit(repelling_, tag_of(rule));
  }
}

void Directory::add(BookingId id, const JobSpec& job) {
  by_pool_[job.pool].insert(id);
  each_entry(job, [&](Tagged& index, const Tag& tag) { index[tag].insert(id); });
}

void Directory::remove(BookingId id, const JobSpec& job) {
  strike(by_pool_, job.pool, id);
  each_entry(job, [&](Tagged& index, const Tag& tag) { strike(index, tag, id); });
}

const Directory::Domains& Directory::domains(const std::string& label) const {
  return entry_or_empty(domains_, label);
}

const std::set<BookingId>& Directory::named(const std::string& job) const {
  return entry_or_empty(tagged_, {"", job});
}

const std::set<BookingId>& Directory::near(const Affinity& rule) const {
  return entry_or_empty(tagged_, tag_of(rule));
}

std::set<BookingId> Directory::repelling(const JobSpec& job) const {
  if (repelling_.empty()) {
    return {};
  }
  std::set<BookingId> ids = entry_or_empty(repelling_, {"", job.key.name});
  for (const auto& label : job.labels) {
    const std::set<BookingId>& more = entry_or_empty(repelling_, label);
    ids.insert(more.begin(), more.end());
  }
  return ids;
}

}  // namespace weir
