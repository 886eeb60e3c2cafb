#include "core/cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "core/model/dump.hpp"
#include "core/model/overloaded.hpp"

namespace weir {
namespace {

Reliefs freed_by(const Booking& booking) {
  const HostResources& host = booking.resources().host;
  const auto when = [](bool held, Relief relief) { return held ? only(relief) : Reliefs{}; };
  return when(!booking.placement.cards.empty(), Relief::cards) |
         when(host.cpu.count > 0, Relief::cpu) | when(host.memory.count > 0, Relief::memory) |
         when(!host.named.empty(), Relief::named) | when(!booking.links.empty(), Relief::channel);
}

/// An entry with only a name, or only its health, does not show that a link is being measured.
bool measures(const LinkSample& sample) {
  return sample.used || sample.loss || sample.delay;
}

}  // namespace

Cluster::Cluster(std::string name)
    : name_(std::move(name)),
      context_{.policy = std::make_shared<const Policy>()},
      allocator_({ledger_, readings_, freshness_}, *context_.policy) {}

void Cluster::enter(Context context) {
  if (context.policy != context_.policy) {
    allocator_.set_policy(*context.policy);
  }
  context_ = std::move(context);
}

std::vector<NodeWork> Cluster::begin_update(ClusterUpdate update) {
  enter(std::move(update.context));
  restoring_ = update.restoring;
  for (const Effect& effect : update.effects) {
    apply(effect);
  }
  for (const Event* event : update.samples) {
    route(*event);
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
  readings_.publish(ledger_, ledger_.node(node), report, dirty_);
  for (const HealthSet& health : report.health) {
    set_health(health);
  }
}

ClusterReply Cluster::end_update() {
  freshness_.expire(context_, dirty_);
  return take_reply();
}

ClusterReply Cluster::take_reply() {
  reply_.reliefs = std::exchange(dirty_.reliefs, {});
  reply_.next_stale = freshness_.next_expiry(context_);
  return std::exchange(reply_, {});
}

/// Applies an effect to the ledger, and keeps what is derived from the ledger in step.
void Cluster::apply(const Effect& effect) {
  const auto node_id = [&](const std::string& name) {
    return name.empty() ? LinkKey::shared : ledger_.find_node(name)->id;
  };
  std::visit(
      Overloaded{
          [&](const NodeSet& set) { set_node(effect, set.node); },
          [&](const NodeRemoved& removed) {
            remove_node(effect, *ledger_.find_node(removed.name));
          },
          [&](const LinkSet& set) { change_part(effect, {.name = set.link.name}); },
          [&](const LinkRemoved& removed) {
            shared_links_.erase(removed.name);
            forget_readings({.name = removed.name});
            change_part(effect, {.name = removed.name});
          },
          [&](const HealthSet& health) {
            change_part(effect, {node_id(health.node), health.name});
          },
          [&](const Placed& placed) {
            ledger_.apply(effect);
            const Booking& booking = *ledger_.find_booking(effect.job, placed.attempt);
            readings_.add_tenant(booking);
            dirty_.mark(booking);
          },
          [&](const Confirmed& confirmed) {
            ledger_.apply(effect);
            if (const Booking* booking = ledger_.find_booking(effect.job, confirmed.attempt)) {
              own_load_.confirm(*booking, context_);
            }
          },
          [&](const Freed& freed) {
            if (const Booking* booking = ledger_.find_booking(effect.job, freed.attempt)) {
              retire(*booking);
            }
            ledger_.apply(effect);
          },
          [&](const auto&) { ledger_.apply(effect); },
      },
      effect.change);
}

void Cluster::set_node(const Effect& effect, const std::shared_ptr<const NodeSpec>& spec) {
  const NodeAccount* known = ledger_.find_node(spec->name);
  const std::shared_ptr<const NodeSpec> before = known != nullptr ? known->spec : nullptr;
  if (known != nullptr) {
    for (const LinkSpec& link : before->links) {
      if (!index_of(spec->links, link.name)) {
        forget_readings({known->id, link.name});
      }
    }
  }
  ledger_.apply(effect);
  const NodeAccount& node = *ledger_.find_node(spec->name);
  readings_.describe(node.id, before.get(), *spec);
  work_for(node.id).descriptions.push_back(spec);
  dirty_.nodes.insert(node.id);
  dirty_.reliefs |= only(Relief::fleet);
  note_losses(losses_on(ledger_, node));
}

void Cluster::remove_node(const Effect& effect, const NodeAccount& node) {
  note_losses(losses_with(ledger_, node));
  for (const LinkSpec& link : node.spec->links) {
    forget_readings({node.id, link.name});
  }
  for (const BookingId booking : node.bookings) {
    retire(ledger_.booking(booking));
  }
  for (const LinkSpec& link : node.spec->links) {
    own_load_.forget(LinkKey{node.id, link.name});
  }
  own_load_.forget(node.id);
  readings_.forget(node.id);
  work_for(node.id).removed = true;
  dirty_.nodes.insert(node.id);
  dirty_.reliefs |= only(Relief::fleet);
  ledger_.apply(effect);
}

/// `part` is a shared link, or anything on a node.
void Cluster::change_part(const Effect& effect, const LinkKey& part) {
  ledger_.apply(effect);
  dirty_.mark(part);
  dirty_.reliefs |= only(Relief::fleet);
  note_losses(part.node == LinkKey::shared ? losses_on_shared_link(ledger_, part.name)
                                           : losses_on(ledger_, ledger_.node(part.node)));
}

/// For a link that is about to lose its registration.
void Cluster::forget_readings(const LinkKey& link) {
  readings_.publish(ledger_, link, {}, dirty_);
  freshness_.forget(link);
  if (ledger_.find_link(link)->bookings.empty()) {
    own_load_.forget(link);
  }
}

/// For a booking that is about to end.
void Cluster::retire(const Booking& booking) {
  readings_.remove_tenant(booking);
  own_load_.free(booking, context_);
  for (const LinkKey& link : booking.links) {
    if (const LinkAccount* account = ledger_.find_link(link);
        !account->rate && account->bookings.size() == 1) {
      own_load_.forget(link);
    }
  }
  dirty_.mark(booking);
  dirty_.reliefs |= freed_by(booking);
}

void Cluster::note_losses(std::vector<Loss> losses) {
  if (!restoring_) {
    std::ranges::move(losses, std::back_inserter(reply_.losses));
  }
}

void Cluster::route(const Event& event) {
  const auto& sample = std::get<Sample>(event.payload);
  const WallTime at = std::min(event.time.value_or(WallTime::max()), context_.now.wall);
  const NodeAccount* node = ledger_.find_node(sample.node);
  NodeObservation seen{&sample, at};
  if (node != nullptr) {
    own_load_.report(ledger_, *node, sample, at, context_);
    seen.own_host = own_load_.host(node->id, at);
    seen.own_traffic.resize(sample.links.size());
  }
  for (std::size_t position = 0; position < sample.links.size(); ++position) {
    const LinkSample& link = sample.links[position];
    if (node == nullptr || !index_of(node->spec->links, link.name, position)) {
      observe_shared_link(link, at);
    } else if (measures(link)) {
      const LinkKey key{node->id, link.name};
      seen.own_traffic[position] = own_load_.traffic(key, at);
      freshness_.hear(key, at, context_, dirty_);
    }
  }
  if (node != nullptr) {
    work_for(node->id).observations.push_back(std::move(seen));
  }
}

void Cluster::observe_shared_link(const LinkSample& sample, WallTime at) {
  const LinkKey key{.name = sample.name};
  const LinkAccount* link = ledger_.find_link(key);
  if (link == nullptr || !link->rate) {
    return;
  }
  if (measures(sample)) {
    freshness_.hear(key, at, context_, dirty_);
  }
  LinkEstimator& estimator = shared_links_[sample.name];
  const auto changes = estimator.observe(at, sample, {link->rate, own_load_.traffic(key, at)},
                                         context_.policy->channel);
  if (changes.reading) {
    readings_.publish(ledger_, key, estimator.reading(), dirty_);
  }
  if (changes.health) {
    set_health({{}, Part::link, sample.name, estimator.healthy()});
  }
}

void Cluster::set_health(HealthSet health) {
  if (!restoring_) {
    apply(reply_.effects.emplace_back(Effect{.cluster = name_, .change = std::move(health)}));
  }
}

ClusterReply Cluster::place(const Grant& grant) {
  enter(grant.context);
  // Nothing is freed during a grant, so a class that has missed once misses again.
  std::vector<std::size_t> missed;
  for (const Order& order : grant.orders) {
    const auto alike = std::ranges::find_if(missed, [&](std::size_t earlier) {
      const Order& other = grant.orders[earlier];
      return other.together == order.together && other.job->demand == order.job->demand;
    });
    if (alike != missed.end()) {
      reply_.results.push_back({.miss = reply_.results[*alike].miss});
      continue;
    }
    OrderResult result = fill(order, grant.bid_only);
    if (result.miss && result.placed.empty()) {
      missed.push_back(reply_.results.size());
    }
    reply_.results.push_back(std::move(result));
  }
  dirty_.reliefs.reset();  // A plan that was rolled back has freed nothing.
  return take_reply();
}

/// Water-filling: each task takes the best place there is, and the next one sees that booking.
OrderResult Cluster::fill(const Order& order, bool bid_only) {
  const EngineTime deadline = context_.now.engine + context_.policy->placement.ack_timeout;
  const auto needed = static_cast<std::size_t>(order.together);
  OrderResult result;
  for (const AttemptId attempt : order.attempts) {
    allocator_.refresh(dirty_);
    auto outcome = allocator_.find(order.job->demand, order.avoid);
    auto* found = std::get_if<Found>(&outcome);
    if (found == nullptr) {
      result.miss = std::get<Miss>(std::move(outcome));
      break;
    }
    result.merit = result.merit.value_or(found->merit);
    if (bid_only && result.placed.size() + 1 == needed) {
      break;
    }
    apply(result.placed.emplace_back(Effect{order.job->key, name_,
                                            Placed{attempt, std::move(found->placement), deadline,
                                                   std::move(found->message), order.job}}));
  }

  const bool too_few = result.miss && result.placed.size() < needed;
  if (too_few) {
    result.merit.reset();
    result.miss->gang_wanted = order.together;
    result.miss->gang_fitted = static_cast<std::int32_t>(result.placed.size());
  }
  if (too_few || bid_only) {
    for (const Effect& effect : std::exchange(result.placed, {})) {
      apply({effect.job, name_, Freed{std::get<Placed>(effect.change).attempt}});
    }
  }
  return result;
}

ClusterReply Cluster::inspect() {
  allocator_.refresh(dirty_);
  Inspection& inspection = reply_.inspection;
  inspection.ledger = fmt::format("cluster {}\n{}", dump(name_), ledger_.describe());
  inspection.faults = allocator_.differences_from_rebuild(*context_.policy);

  // A booking that is not being released must have ground under it.
  const auto expect_none = [&](const std::vector<Loss>& losses) {
    for (const Loss& loss : losses) {
      inspection.faults.push_back(
          fmt::format("{} is booked, but {}", to_text(loss.job), loss.message));
    }
  };
  for (const NodeId node : ledger_.all_nodes()) {
    expect_none(losses_on(ledger_, ledger_.node(node)));
  }
  for (const LinkKey& link : ledger_.all_links()) {
    if (link.node == LinkKey::shared) {
      expect_none(losses_on_shared_link(ledger_, link.name));
    }
  }
  return take_reply();
}

}  // namespace weir
