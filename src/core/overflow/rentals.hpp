// The fleet's record of the nodes that it has rented, and of what runs on them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include "core/model/effect.hpp"

namespace weir {

class Rentals {
 public:
  /// A budget is for any stretch of this length.
  static constexpr std::chrono::hours budget_period{24};

  struct Entry {
    Rental rental;
    DecisionId asked;
    JobKey job;              // That it was requested for.
    std::int64_t tasks = 0;  // Booked on its node, but for daemons.
    EngineTime changed;      // When it last changed its phase, or became empty.
    WEIR_FIELDS(rental, asked, job, tasks, changed)
  };

  void apply(const Effect& effect, EngineTime now);

  /// By request. Those that have ended stay for as long as they count against a budget.
  [[nodiscard]] const std::map<std::string, Entry>& all() const { return entries_; }
  [[nodiscard]] bool any_open() const;
  /// The request that was published under this id and is still unanswered, or null.
  [[nodiscard]] const Rental* find_request(DecisionId id) const;
  [[nodiscard]] std::int64_t requests() const { return requests_; }
  [[nodiscard]] bool is_short(const std::string& group) const { return short_.contains(group); }
  /// Those that are requested, or registered.
  [[nodiscard]] std::int64_t nodes(const std::string& group) const;
  /// What the group has cost in the last period, and is committed to from now on.
  [[nodiscard]] double spent(const std::string& group, WallTime now) const;
  /// Rises with each change of a rental. It is not stored.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  [[nodiscard]] std::string describe() const;

  WEIR_FIELDS(entries_, by_node_, tenants_, requests_, short_)

 private:
  void set(const Rental& rental, EngineTime now);
  void arrive(const NodeSpec& node, EngineTime now);
  void book(const JobKey& job, AttemptId leg, const std::string& node);
  void vacate(const std::string& node, EngineTime now);
  void free(const JobKey& job, AttemptId leg, EngineTime now);

  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> by_node_;                   // The request of each.
  std::map<std::pair<JobKey, AttemptId>, std::string> tenants_;  // The node of each.
  std::int64_t requests_ = 0;
  std::set<std::string> short_;
  std::uint64_t version_ = 0;
};

}  // namespace weir
