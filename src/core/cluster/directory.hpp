// Finds a cluster's nodes by their labels, and its bookings by the pools, names and labels of jobs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/cluster/holds.hpp"
#include "core/matrix/column.hpp"

namespace weir {

/// Whether the rule is about that job's tasks.
bool selects(const Affinity& rule, const JobSpec& job);

/// Whether the job's tasks depend on each other's places, which only their own cluster knows.
bool keeps_to_one_cluster(const JobSpec& job);

class Directory {
 public:
  /// The nodes that have each value of one label.
  using Domains = std::map<std::string, std::set<NodeId>>;

  void add(NodeId id, const NodeSpec& node);
  void remove(NodeId id, const NodeSpec& node);
  void add(BookingId id, const JobSpec& job);
  void remove(BookingId id, const JobSpec& job);

  [[nodiscard]] const Domains& domains(const std::string& label) const;
  [[nodiscard]] const std::map<std::string, std::set<BookingId>>& by_pool() const {
    return by_pool_;
  }
  /// Those of all runs of the job.
  [[nodiscard]] const std::set<BookingId>& named(const std::string& job) const;
  /// All that the rule selects, and perhaps more.
  [[nodiscard]] const std::set<BookingId>& near(const Affinity& rule) const;
  /// All with an anti-affinity that selects the job, and perhaps more.
  [[nodiscard]] std::set<BookingId> repelling(const JobSpec& job) const;

 private:
  /// A job's label; or, under the empty key, its name.
  using Tag = std::pair<std::string, std::string>;
  using Tagged = absl::flat_hash_map<Tag, std::set<BookingId>>;

  template <typename Visit>
  void each_entry(const JobSpec& job, Visit visit);

  std::map<std::string, Domains> domains_;
  std::map<std::string, std::set<BookingId>> by_pool_;
  Tagged tagged_;
  Tagged repelling_;  // By one tag of each of their anti-affinities.
};

}  // namespace weir
