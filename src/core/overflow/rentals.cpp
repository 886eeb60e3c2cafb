#include "core/overflow/rentals.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "core/model/dump.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

void Rentals::apply(const Effect& effect, EngineTime now) {
  std::visit(Overloaded{
                 [&](const NodeRequested& requested) {
                   std::erase_if(entries_, [&](const auto& old) {
                     const Rental& rental = old.second.rental;
                     return rental.phase == RentalPhase::ended &&
                            rental.until < requested.rental.since - budget_period;
                   });
                   ++requests_;
                   set(requested.rental, now);
                   Entry& entry = entries_.at(requested.rental.request);
                   entry.asked = effect.decision.value_or(DecisionId{});
                   entry.job = requested.job;
                 },
                 [&](const RentalSet& changed) { set(changed.rental, now); },
                 [&](const OverflowShort& noticed) {
                   if (noticed.message.empty()) {
                     short_.erase(noticed.group);
                   } else {
                     short_.insert(noticed.group);
                   }
                 },
                 [&](const NodeSet& given) { arrive(*given.node, now); },
                 [&](const NodeRemoved& removed) {
                   vacate(removed.name, now);
                   if (const auto request = by_node_.extract(removed.name)) {
                     Rental rental = entries_.at(request.mapped()).rental;
                     rental.phase = rental.phase == RentalPhase::returned ? RentalPhase::ended
                                                                          : RentalPhase::gone;
                     set(rental, now);
                   }
                 },
                 [&](const LivenessSet& changed) {
                   if (changed.liveness == Liveness::lost) {
                     vacate(changed.node, now);
                   }
                 },
                 [&](const Placed& placed) {
                   if (placed.job->kind != JobKind::daemon) {
                     book(effect.job, placed.attempt, placed.placement.node);
                   }
                 },
                 [&](const Migrated& migrated) {
                   if (migrated.step == Step::precopy) {
                     book(effect.job, migrated.move->target(), migrated.move->to.node);
                   }
                 },
                 [&](const Freed& freed) { free(effect.job, freed.attempt, now); },
                 [](const auto&) {},
             },
             effect.change);
}

void Rentals::set(const Rental& rental, EngineTime now) {
  Entry& entry = entries_[rental.request];
  const bool extended =
      entry.rental.phase == RentalPhase::running && rental.phase == RentalPhase::running;
  entry.changed = extended ? entry.changed : now;
  entry.rental = rental;
  ++version_;
}

/// A second node with the label of a request that has one is no rental.
void Rentals::arrive(const NodeSpec& node, EngineTime now) {
  const std::string* request = lookup(node.labels, request_label);
  if (request == nullptr || by_node_.contains(node.name)) {
    return;
  }
  const Entry* known = lookup(entries_, *request);
  Rental rental =
      known != nullptr ? known->rental : Rental{.request = *request, .phase = RentalPhase::ended};
  if (rental.phase == RentalPhase::requested || rental.phase >= RentalPhase::gone) {
    rental.phase = rental.phase == RentalPhase::requested || rental.phase == RentalPhase::gone
                       ? RentalPhase::running
                       : RentalPhase::unwanted;
    rental.node = node.name;
    by_node_[node.name] = *request;
    set(rental, now);
  }
}

void Rentals::book(const JobKey& job, AttemptId leg, const std::string& node) {
  if (const std::string* request = lookup(by_node_, node)) {
    tenants_[{job, leg}] = node;
    ++entries_.at(*request).tasks;
  }
}

void Rentals::free(const JobKey& job, AttemptId leg, EngineTime now) {
  if (const auto tenant = tenants_.empty() ? tenants_.end() : tenants_.find({job, leg});
      tenant != tenants_.end()) {
    Entry& entry = entries_.at(by_node_.at(tenant->second));
    tenants_.erase(tenant);
    if (--entry.tasks == 0) {
      entry.changed = now;
      ++version_;
    }
  }
}

void Rentals::vacate(const std::string& node, EngineTime now) {
  if (const std::string* request = lookup(by_node_, node)) {
    std::erase_if(tenants_, [&](const auto& tenant) { return tenant.second == node; });
    entries_.at(*request).tasks = 0;
    entries_.at(*request).changed = now;
  }
}

bool Rentals::any_open() const {
  return std::ranges::any_of(
      entries_, [](const auto& entry) { return entry.second.rental.phase != RentalPhase::ended; });
}

const Rental* Rentals::find_request(DecisionId id) const {
  const auto found = std::ranges::find_if(entries_, [&](const auto& entry) {
    return entry.second.asked == id && entry.second.rental.phase == RentalPhase::requested;
  });
  return found != entries_.end() ? &found->second.rental : nullptr;
}

std::int64_t Rentals::nodes(const std::string& group) const {
  return std::ranges::count_if(entries_, [&](const auto& entry) {
    return entry.second.rental.group == group && entry.second.rental.phase < RentalPhase::gone;
  });
}

double Rentals::spent(const std::string& group, WallTime now) const {
  double sum = 0;
  for (const auto& [request, entry] : entries_) {
    if (const Rental& rental = entry.rental; rental.group == group) {
      sum += rental.price *
             in_hours(
                 std::max(rental.until - std::max(rental.since, now - budget_period), Duration{}));
    }
  }
  return sum;
}

std::string Rentals::describe() const {
  std::string text;
  for (const auto& [request, entry] : entries_) {
    text += fmt::format("rental {} tasks={} changed={}\n", dump(entry.rental), entry.tasks,
                        dump(entry.changed));
  }
  for (const std::string& group : short_) {
    text += fmt::format("short {}\n", dump(group));
  }
  return text;
}

}  // namespace weir
