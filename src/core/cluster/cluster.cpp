#include "core/cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/cluster/adoption.hpp"
#include "core/cluster/placer.hpp"
#include "core/cluster/pricing.hpp"
#include "core/model/dump.hpp"
#include "core/model/overloaded.hpp"
#include "core/rules/breaches.hpp"

namespace weir {

std::vector<NodeWork> Cluster::begin_update(ClusterUpdate update) {
  state_.enter(std::move(update.context));
  restoring_ = update.restoring;
  reviewing_ = update.review;
  lending_ = update.lend;
  anew_ = update.anew;
  adopted_ = std::move(update.adopted);
  for (const Effect& effect : update.effects) {
    apply(effect);
  }
  for (const Event* event : update.samples) {
    if (const auto* report = std::get_if<Report>(&event->payload)) {
      const ClusterLedger& ledger = state_.ledger();
      state_.roll_call.hear(ledger, *ledger.find_node(report->node), *event, state_.context);
    } else {
      route(*event);
    }
  }
  work_index_.clear();
  return std::exchange(work_, {});
}

NodeWork& Cluster::work_for(NodeId node) {
  const auto [entry, added] = work_index_.try_emplace(node, work_.size());
  if (added) {
    work_.push_back({.node = node});
  }
  return work_[entry->second];
}

void Cluster::absorb(NodeId node, const NodeReport& report) {
  state_.readings.publish(state_.ledger(), state_.ledger().node(node), report, state_.dirty);
  for (const HealthSet& health : report.health) {
    decide({}, health);
  }
}

ClusterReply Cluster::end_update() {
  state_.freshness.expire(state_.context, state_.dirty);

  conclude_roll_call();
  if (reviewing_ && !restoring_) {
    corrector_.check_targets(reply_.losses);
  }
  // A restore runs this review before it applies any of what follows.
  const bool correcting = reviewing_ && corrector_.review() && !restoring_;
  for (const auto& [id, room] : std::exchange(climbers_, {})) {
    const Booking& booking = state_.ledger().booking(id);
    decide(booking.job->key, MarkedBursty{booking.attempt, room});
  }
  adopt();
  // Every loan is brought up to date before any task looks for another node.
  std::vector<Reclaimer> reclaimers = lending_ ? review_policy() : std::vector<Reclaimer>{};
  if (correcting) {
    corrector_.pass(reply_.effects, reply_.losses, reply_.findings);
  }
  for (Reclaimer& reclaimer : reclaimers) {
    reclaimer.clear();
  }
  return take_reply();
}

/// What the newcomers leave without ground is released like any other loss.
void Cluster::adopt() {
  const AttemptId first{0, 1};
  std::set<NodeId> nodes;
  for (const auto& job : std::exchange(adopted_, {})) {
    const NodeAccount& node = *state_.ledger().find_node(job->adopt.value().node);
    if (!can_count(*job, node)) {
      decide(job->key,
             TasksEnded{0, "it cannot be adopted: the node has more booked than Weir can count"});
      continue;
    }
    decide(job->key,
           Placed{first, adopted_place(*job, node), state_.context.now.engine, "adopted", job});
    decide(job->key, Confirmed{first});
    nodes.insert(node.id);
    state_.dirty.reliefs |= only(Relief::arrival);
    for (const LinkKey& link : state_.ledger().find_booking(job->key, first)->links) {
      if (link.node == LinkKey::shared) {
        note_losses(losses_on_shared_link(state_.ledger(), link.name));
      }
    }
  }
  for (const NodeId node : nodes) {
    note_losses(losses_at(state_.ledger().node(node)));
  }
}

std::vector<Reclaimer> Cluster::review_policy() {
  const ClusterLedger& ledger = state_.ledger();
  if (anew_) {
    for (const NodeId node : ledger.all_nodes()) {
      note_losses(breaches_on(ledger, ledger.node(node), *state_.context.policy));
    }
  }
  return lender_.review(anew_, reply_.effects, reply_.losses);
}

std::vector<Loss> Cluster::losses_at(const NodeAccount& node) const {
  return losses_on(state_.ledger(), node, *state_.context.policy);
}

void Cluster::watch_loan(const JobKey& job, AttemptId leg) {
  if (const Booking* booking =
          state_.calendar().leased() ? state_.ledger().find_booking(job, leg) : nullptr) {
    lender_.watch(booking->node);
  }
}

void Cluster::conclude_roll_call() {
  auto [findings, changes] = state_.roll_call.conclude(state_.ledger(), state_.context);
  for (auto& [job, change] : changes) {
    decide(std::move(job), std::move(change));
  }
  if (!restoring_) {
    reply_.findings = std::move(findings);
  }
}

ClusterReply Cluster::take_reply() {
  state_.gains.note(std::exchange(state_.dirty.reliefs, {}));
  reply_.reliefs = state_.gains.left(state_.ledger());
  reply_.supply = state_.supply.take_news(state_.ledger());
  reply_.wakeup = {.engine = corrector_.next_review(),
                   .metrics = state_.freshness.next_expiry(state_.context)};
  reply_.lending_wakeup = lender_.wakeup();
  return std::exchange(reply_, {});
}

/// Applies an effect, tells the nodes that it concerns, and finds what it has left without ground.
void Cluster::apply(const Effect& effect) {
  const ClusterLedger& ledger = state_.ledger();
  if (const auto* removed = std::get_if<NodeRemoved>(&effect.change)) {
    const NodeAccount& node = *ledger.find_node(removed->name);
    note_losses(losses_with(ledger, node, "removed"));
    work_for(node.id).removed = true;
    state_.roll_call.forget(node.id);
  }
  if (const auto* set = std::get_if<LivenessSet>(&effect.change);
      set != nullptr && set->liveness == Liveness::lost) {
    const NodeAccount& node = *ledger.find_node(set->node);
    note_losses(losses_with(ledger, node, "lost"));
    state_.roll_call.give_up(ledger, node);
  }
  if (const auto* freed = std::get_if<Freed>(&effect.change)) {
    if (const Booking* booking = ledger.find_booking(effect.job, freed->attempt)) {
      state_.gains.note(ledger.node(booking->node));
      lender_.watch(booking->node);
    }
  }
  state_.apply(effect);
  std::visit(
      Overloaded{
          [&](const NodeSet& set) {
            const NodeAccount& node = *ledger.find_node(set.node->name);
            work_for(node.id).descriptions.push_back(set.node);
            note_losses(losses_at(node));
            lender_.watch(node.id);
          },
          [&](const LinkSet& set) { note_losses(losses_on_shared_link(ledger, set.link.name)); },
          [&](const LinkRemoved& removed) {
            state_.shared_links.erase(removed.name);
            note_losses(losses_on_shared_link(ledger, removed.name));
          },
          [&](const HealthSet& health) {
            note_losses(health.node.empty() ? losses_on_shared_link(ledger, health.name)
                                            : losses_at(*ledger.find_node(health.node)));
          },
          [&](const CordonSet& cordon) { corrector_.watch(ledger.find_node(cordon.node)->id); },
          [&](const Confirmed& confirmed) { watch_loan(effect.job, confirmed.attempt); },
          [&](const Migrated& migrated) {
            follow_step(effect.job, migrated);
            watch_loan(effect.job, migrated.move->source);
            watch_loan(effect.job, migrated.move->target());
          },
          [](const auto&) {},
      },
      effect.change);
}

/// After a refused CUTOVER the task is at its source again, which may have failed meanwhile.
void Cluster::follow_step(const JobKey& job, const Migrated& migrated) {
  const ClusterLedger& ledger = state_.ledger();
  const Booking* source = ledger.find_booking(job, migrated.move->source);
  if (migrated.step != Step::abort || source == nullptr || !reviewing_) {
    return;
  }
  note_losses(losses_at(ledger.node(source->node)));
  for (const LinkKey& link : source->links) {
    if (link.node == LinkKey::shared) {
      note_losses(losses_on_shared_link(ledger, link.name));
    }
  }
}

void Cluster::note_losses(std::vector<Loss> losses) {
  if (!restoring_) {
    std::ranges::move(losses, std::back_inserter(reply_.losses));
  }
}

void Cluster::decide(JobKey job, Change change) {
  if (!restoring_) {
    reply_.effects.push_back({std::move(job), state_.name, std::move(change)});
    apply(reply_.effects.back());
  }
}

void Cluster::route(const Event& event) {
  const auto& sample = std::get<Sample>(event.payload);
  const WallTime at = event.measured(state_.context.now.wall);
  const NodeAccount* node = state_.ledger().find_node(sample.node);
  NodeObservation seen{&sample, at};
  if (node != nullptr) {
    observe_tasks(*node, sample, at);
    lender_.observe(*node, sample, at);
    seen.own_host = state_.own_load.host(node->id, at);
    seen.own_traffic.resize(sample.links.size());
  }
  for (std::size_t position = 0; position < sample.links.size(); ++position) {
    const LinkSample& link = sample.links[position];
    if (node == nullptr || !index_of(node->spec->links, link.name, position)) {
      observe_shared_link(link, at);
    } else {
      const LinkKey key{node->id, link.name};
      seen.own_traffic[position] = state_.own_load.traffic(key, at);
      state_.freshness.hear(key, link, at, state_.context, state_.dirty);
    }
  }
  if (node != nullptr) {
    work_for(node->id).observations.push_back(std::move(seen));
  }
}

void Cluster::observe_tasks(const NodeAccount& node, const Sample& sample, WallTime at) {
  const ChannelPolicy& policy = state_.context.policy->channel;
  for (const BookingId id :
       state_.own_load.report(state_.ledger(), node, sample, at, state_.context)) {
    const Booking& booking = state_.ledger().booking(id);
    const BitsPerSecond room{
        std::llround(booking.resources().bandwidth.real() * policy.burst_room)};
    if (policy.prediction && !booking.bursty && !booking.releasing && room > booking.burst_room) {
      climbers_[id] = room;
    }
  }
}

void Cluster::observe_shared_link(const LinkSample& sample, WallTime at) {
  const LinkKey key{.name = sample.name};
  const LinkAccount* link = state_.ledger().find_link(key);
  if (link == nullptr || !link->rate) {
    return;
  }
  state_.freshness.hear(key, sample, at, state_.context, state_.dirty);
  LinkEstimator& estimator = state_.shared_links[sample.name];
  const auto changes = estimator.observe(at, sample, {link->rate, state_.own_load.traffic(key, at)},
                                         state_.context.policy->channel);
  if (changes.reading) {
    state_.readings.publish(state_.ledger(), key, estimator.reading(), state_.dirty);
  }
  if (changes.outlook) {
    state_.readings.publish(key, estimator.outlook(), state_.dirty);
  }
  if (changes.health) {
    decide({}, HealthSet{{}, Part::link, sample.name, estimator.healthy()});
  }
}

ClusterReply Cluster::place(const Grant& grant) {
  state_.enter(grant.context);
  // Nothing is freed during a grant, so a class that has missed once misses again.
  std::vector<std::size_t> missed;
  const Policy& policy = *state_.context.policy;
  Claims claims(state_, corrector_.claimants());
  for (const Order& order : grant.orders) {
    const auto alike = std::ranges::find_if(missed, [&](std::size_t earlier) {
      const Order& other = grant.orders[earlier];
      return other.together == order.together && other.cluster == order.cluster &&
             other.job->demand == order.job->demand;
    });
    const bool plain = order.homes.empty() && order.job->layout == Layout{} &&
                       state_.ledger().holds().all().empty() && !order.tentative &&
                       policy.rules.empty() && policy.leases.empty() && policy.overflow.empty();
    if (plain && alike != missed.end()) {
      reply_.results.push_back({.miss = reply_.results[*alike].miss});
    } else {
      if (order.job->demand.resources.bandwidth) {
        claims.hold_against(order.job->priority);
      }
      std::optional<Effect> repriced = reprice_if_due(state_, *grant.mix, grant.fleet_nodes);
      OrderResult& result = reply_.results.emplace_back(fill(order, grant.bid_only));
      result.repriced = std::move(repriced);
      if (plain && !result.bid && !result.personal) {
        missed.push_back(reply_.results.size() - 1);
      }
    }
    if (order.plans && !reply_.results.back().bid) {
      break;
    }
  }
  state_.dirty.reliefs.reset();  // A plan that was rolled back has freed nothing.
  return take_reply();
}

OrderResult Cluster::fill(const Order& order, bool bid_only) {
  // Lent room may be gone by the time that a deferred job wants it.
  if (order.tentative && state_.calendar().leased()) {
    return {.miss = Miss{}};
  }
  OrderResult result = Placer(state_, order).fill(bid_only);
  if (result.bid || order.tentative || !result.miss || !result.miss->for_want_of_room()) {
    return result;
  }
  for (const auto& [holder, room] : state_.ledger().holds().all()) {
    if (room.hold.kind == HoldKind::deferred && holder != order.job->key) {
      state_.lift(holder, true);
    }
  }
  // The placer puts every hold back.
  result.crowded = !state_.overlay.lifted.empty() && Placer(state_, order).fill(true).bid;
  return result;
}

ClusterReply Cluster::plan(const Petition& petition) {
  state_.enter(petition.context);
  {
    Claims claims(state_, corrector_.claimants());
    if (petition.order.job->demand.resources.bandwidth) {
      claims.hold_against(petition.order.job->priority);
    }
    reply_.planned = plan_room(state_, petition);
  }
  state_.dirty.reliefs.reset();
  return take_reply();
}

ClusterReply Cluster::load(const LoadImage& load) {
  state_.enter(load.context);
  state_.load(std::move(load.image->ledger), std::move(load.image->estimates));
  return take_reply();
}

ClusterReply Cluster::inspect() {
  const ClusterLedger& ledger = state_.ledger();
  Inspection& inspection = reply_.inspection;
  inspection.ledger = fmt::format("cluster {}\n{}", dump(state_.name), ledger.describe());
  inspection.faults = state_.differences_from_rebuild();

  // A booking that is not being released must have ground under it.
  const auto expect_none = [&](const std::vector<Loss>& losses) {
    for (const Loss& loss : losses) {
      inspection.faults.push_back(
          fmt::format("{} is booked, but {}", to_text(loss.job), loss.message));
    }
  };
  for (const NodeId node : ledger.all_nodes()) {
    expect_none(losses_at(ledger.node(node)));
  }
  for (const LinkKey& link : ledger.all_links()) {
    if (link.node == LinkKey::shared) {
      expect_none(losses_on_shared_link(ledger, link.name));
    }
  }
  return take_reply();
}

}  // namespace weir
