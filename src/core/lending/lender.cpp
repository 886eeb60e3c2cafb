#include "core/lending/lender.hpp"

#include <algorithm>
#include <utility>

#include <iterator>
#include "core/lending/sizing.hpp"
#include "core/model/lookup.hpp"

namespace weir {

const LeaseCalendar::Entry* Lender::lease_of(const NodeAccount& node) const {
  const Loan* loan = state_.ledger().find_loan(node.id);
  return state_.calendar().governing(node.spec->labels,
                                     loan != nullptr ? std::string_view{loan->lease} : "");
}

void Lender::observe(const NodeAccount& node, const Sample& sample, WallTime at) {
  if (const auto* governing = lease_of(node)) {
    OwnerUse& owner = state_.owners[node.id];
    owner.observe(state_.ledger(), node, sample, at, state_.context);
    owner.judge(*governing->lease, state_.context);
    due_.insert(node.id);
  }
}

void Lender::watch(NodeId node) {
  if (state_.calendar().leased()) {
    due_.insert(node);
  }
}

std::vector<Reclaimer> Lender::review(bool all, std::vector<Effect>& effects,
                                      std::vector<Loss>& losses) {
  const ClusterLedger& ledger = state_.ledger();
  const Moment& now = state_.context.now;
  if (all || next_change_.value_or(WallTime::max()) <= now.wall) {
    on_engine_ = on_metrics_ = {};
    due_.clear();
    if (state_.calendar().leased() || ledger.has_loans()) {
      due_.insert(ledger.all_nodes().begin(), ledger.all_nodes().end());
    }
  }
  next_change_ = state_.calendar().next_change();
  std::ranges::copy(on_engine_.take_due(now.engine), std::inserter(due_, due_.end()));
  std::ranges::copy(on_metrics_.take_due(now.metrics), std::inserter(due_, due_.end()));

  std::vector<Reclaimer> reclaimers;
  for (const NodeId id : std::exchange(due_, {})) {
    if (const NodeAccount* node = ledger.find_node(id)) {
      if (Reclaimer reclaimer(state_, *node, effects, losses); review(*node, reclaimer)) {
        reclaimers.push_back(std::move(reclaimer));
      }
    }
  }
  return reclaimers;
}

bool Lender::review(const NodeAccount& node, Reclaimer& reclaimer) {
  if (!state_.calendar().leased()) {
    reclaimer.end_loan();
    return false;
  }
  const auto* governing = lease_of(node);
  const OwnerUse* owner = lookup(state_.owners, node.id);
  const Duration grace = governing != nullptr ? governing->lease->grace
                                              : shortest_grace(*state_.context.policy, state_.name);
  Sizing sizing = governing != nullptr ? size_loan(state_, node, *governing, owner) : Sizing{};

  std::optional<EngineTime> alarm;
  const auto consider = [&](std::optional<EngineTime> time) {
    if (time > state_.context.now.metrics) {
      alarm = std::min(time.value(), alarm.value_or(EngineTime::max()));
    }
  };
  if (owner != nullptr) {
    consider(owner->expiry(state_.context.policy->channel));
    if (const auto last = owner->last_complaint()) {
      consider(*last + grace);
      consider(*last + state_.context.policy->channel.stale_after);
    }
  }
  on_metrics_.set(node.id, alarm);
  const std::optional<EngineTime> next_look = reclaimer.settle(std::move(sizing), owner, grace);
  on_engine_.set(node.id, next_look);
  return next_look.has_value();
}

ClusterAlarm Lender::wakeup() const {
  return {due_.empty() ? on_engine_.first() : state_.context.now.engine, on_metrics_.first(),
          next_change_};
}

}  // namespace weir
