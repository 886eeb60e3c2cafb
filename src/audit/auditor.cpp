#include "audit/auditor.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <span>
#include <utility>
#include "audit/judge.hpp"
#include "core/fleet/image.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir::audit {
namespace {

constexpr std::int64_t most_listed = 10'000;

template <typename Map>
auto& known(Map& map, const typename Map::key_type& key) {
  auto* value = lookup(map, key);
  if (value == nullptr) {
    throw JournalError{"the journal names a node, a job or a task that it has not made known"};
  }
  return *value;
}

}  // namespace

Auditor::Auditor(const Image* image, Export sink) : export_(std::move(sink)) {
  if (image == nullptr) {
    return;
  }
  rules_ = image->policy.rules;
  for (const auto& [id, job] : image->jobs) {
    jobs_[job.spec()->key] = job.spec();
  }
  for (const auto& [name, cluster] : image->clusters) {
    for (const NodeId id : cluster.ledger.all_nodes()) {
      const NodeAccount& node = cluster.ledger.node(id);
      const Loan* loan = cluster.ledger.find_loan(id);
      hosts_[node.spec->name] = {node.spec, loan != nullptr ? loan->lease : ""};
      for (const BookingId booked : node.bookings) {
        const Booking& booking = cluster.ledger.booking(booked);
        Stay& stay = admit(booking.job, booking.attempt, booking.placement);
        stay.leaving = booking.releasing;
        stay.in_doubt = booking.in_doubt;
        stay.grant.end = booking.releasing ? "RELEASED" : "";
      }
    }
  }
}

void Auditor::take(const JournalEntry& entry) {
  now_ = debug::stamp_of(entry.tick);
  const bool begins = !entry.lead_in && !std::exchange(in_range_, true);
  const bool new_rules =
      entry.tick.policy && std::exchange(rules_, entry.tick.policy->rules) != rules_;
  for (const Effect& effect : entry.effects) {
    apply(effect);
  }
  if (!in_range_) {
    changed_.clear();
    return;
  }
  verdict_.span.add(now_);
  if (begins || new_rules) {
    for (const HardRule& rule : rules_) {
      rule_names_.insert(rule.name);
    }
    for (const auto& [name, host] : hosts_) {
      changed_.insert(name);
    }
  }
  for (const std::string& node : std::exchange(changed_, {})) {
    for (const Key& key : hosts_.contains(node) ? hosts_.at(node).stays : std::set<Key>{}) {
      check(stays_.at(key), false);
    }
  }
}

Verdict Auditor::close() {
  for (const auto& [key, stay] : stays_) {
    ++verdict_.grants;
    export_(stay.grant);
  }
  verdict_.rules.assign(rule_names_.begin(), rule_names_.end());
  return std::move(verdict_);
}

void Auditor::apply(const Effect& effect) {
  std::visit(Overloaded{
                 [&](const NodeSet& set) {
                   hosts_[set.node->name].spec = set.node;
                   changed_.insert(set.node->name);
                 },
                 [&](const NodeRemoved& removed) {
                   clear(removed.name, "NODE_REMOVED");
                   hosts_.erase(removed.name);
                 },
                 [&](const LivenessSet& set) {
                   if (set.liveness == Liveness::lost) {
                     clear(set.node, "NODE_LOST");
                   }
                 },
                 [&](const LoanSet& set) {
                   known(hosts_, set.node).lease = set.loan ? set.loan->lease : "";
                 },
                 [&](const JobSet& set) { jobs_[effect.job] = set.job; },
                 [&](const JobRetired&) { jobs_.erase(effect.job); },
                 [&](const Placed& placed) {
                   grant(effect, known(jobs_, effect.job), placed.attempt, placed.placement,
                         placed.message);
                 },
                 [&](const Migrated& migrated) { follow_step(effect, migrated); },
                 [&](const Withdrawn& withdrawn) {
                   mark_leaving({effect.job, withdrawn.attempt}, to_text(withdrawn.cause));
                 },
                 [&](const Freed& freed) { end({effect.job, freed.attempt}, "ENDED"); },
                 [&](const NodeRequested& requested) { check_request(effect, requested); },
                 [](const auto&) {},
             },
             effect.change);
}

void Auditor::follow_step(const Effect& effect, const Migrated& migrated) {
  const Move& move = *migrated.move;
  const Key source{effect.job, move.source};
  if (migrated.step == Step::precopy) {
    grant(effect, known(stays_, source).grant.job, move.target(), move.to,
          fmt::format("moved from {}: {}", move.from.node, migrated.message));
    check_as_updated(stays_.at({effect.job, move.target()}).grant);
  } else if (migrated.step == Step::release) {
    mark_leaving(source, "MIGRATED");
  } else if (migrated.step == Step::abort) {
    mark_leaving({effect.job, move.target()}, "ABORTED");
  }
  if (Stay* stay = lookup(stays_, source); stay != nullptr && migrated.step >= Step::cutover) {
    stay->in_doubt = migrated.step == Step::cutover;
    changed_.insert(move.from.node);
  }
}

Auditor::Stay& Auditor::admit(std::shared_ptr<const JobSpec> job, AttemptId leg,
                              const Placement& place) {
  const Key key{job->key, leg};
  Host& host = known(hosts_, place.node);
  host.stays.insert(key);
  Grant made{.job = std::move(job),
             .attempt = leg,
             .cluster = host.spec->cluster,
             .place = place,
             .basis = "own"};
  if (const std::string* request = lookup(host.spec->labels, request_label)) {
    made.basis = "rental " + *request;
  } else if (!host.lease.empty() && made.job->kind == JobKind::batch) {
    made.basis = "lease " + host.lease;
  }
  for (const HardRule& rule : rules_) {
    if (binds(rule, *made.job)) {
      made.rules.push_back(rule.name);
    }
  }
  return stays_[key] = {std::move(made)};
}

void Auditor::grant(const Effect& effect, std::shared_ptr<const JobSpec> job, AttemptId leg,
                    const Placement& place, const std::string& message) {
  Stay& stay = admit(std::move(job), leg, place);
  stay.grant.decision = effect.decision;
  stay.grant.from = now_.time;
  const JobSpec& spec = *stay.grant.job;
  stay.grant.why = fmt::format("{} work of priority {}{}{}", to_text(spec.kind), spec.priority,
                               message.empty() ? "" : "; ", message);
  if (in_range_) {
    check(stay, true);
  }
}

void Auditor::mark_leaving(const Key& key, std::string_view end) {
  if (Stay* stay = lookup(stays_, key); stay != nullptr && !std::exchange(stay->leaving, true)) {
    stay->grant.end = end;
  }
}

void Auditor::end(const Key& key, std::string_view how) {
  auto entry = stays_.extract(key);
  if (!entry) {
    return;
  }
  Grant& ended = entry.mapped().grant;
  hosts_.at(ended.place.node).stays.erase(key);
  ended.until = now_.time;
  ended.end = ended.end.empty() ? how : ended.end;
  if (in_range_) {
    ++verdict_.grants;
    export_(ended);
  }
}

void Auditor::clear(const std::string& node, std::string_view how) {
  for (const Key& key : std::set{known(hosts_, node).stays}) {
    end(key, how);
  }
}

/// Of two that may not be together and both stay, it blames both.
void Auditor::check(Stay& stay, bool is_new) {
  const auto stays_on = [](const Stay& one) { return !one.leaving && !one.in_doubt; };
  Grant& held = stay.grant;
  const Host& host = hosts_.at(held.place.node);
  const Tenant tenant{*held.job, held.place};
  if (held.job->is_foreign()) {
    return;  // Weir neither placed it nor may end it.
  }
  for (const HardRule& rule : stays_on(stay) ? std::span{rules_} : std::span<HardRule>{}) {
    std::string fault = fault_of_place(rule, tenant, *host.spec);
    for (auto key = host.stays.begin();
         key != host.stays.end() && fault.empty() && !rule.apart_from.empty(); ++key) {
      if (const Stay& other = stays_.at(*key); &other != &stay && (is_new || stays_on(other))) {
        fault = fault_of_company(rule, tenant, {*other.grant.job, other.grant.place});
      }
    }
    blame(held, rule, std::move(fault));
  }
}

/// A new place also has to suit what the job has become since it was first placed.
void Auditor::check_as_updated(Grant& held) {
  const Tenant tenant{*known(jobs_, held.job->key), held.place};
  for (const HardRule& rule : in_range_ ? std::span{rules_} : std::span<HardRule>{}) {
    blame(held, rule, fault_of_place(rule, tenant, *hosts_.at(held.place.node).spec));
  }
}

void Auditor::blame(Grant& held, const HardRule& rule, std::string fault) {
  if (!fault.empty() && std::ranges::count(held.broken, rule.name) == 0) {
    held.broken.push_back(rule.name);
    note({now_, rule.name, held.job->key, held.attempt.task, held.place.node, held.decision,
          std::move(fault)});
  }
}

void Auditor::check_request(const Effect& effect, const NodeRequested& requested) {
  if (!in_range_) {
    return;
  }
  ++verdict_.requests;
  for (const HardRule& rule : rules_) {
    if (std::string fault = fault_of_request(rule, *known(jobs_, requested.job), requested.wanted);
        !fault.empty()) {
      note({now_,
            rule.name,
            requested.job,
            {},
            requested.rental.request,
            effect.decision,
            std::move(fault)});
    }
  }
}

void Auditor::note(Violation violation) {
  if (++verdict_.broken <= most_listed) {
    verdict_.violations.push_back(std::move(violation));
  }
}

Verdict audit(JournalLog& log, const debug::Range& range, const Auditor::Export& sink) {
  debug::Tape tape(log, range);
  Auditor auditor(tape.image().get(), sink);
  while (const std::optional<JournalEntry> entry = tape.next()) {
    auditor.take(*entry);
  }
  tape.require_ticks();
  return auditor.close();
}

}  // namespace weir::audit
