// The policy to and from its message in the journal.
#include "codec/journal_lending.hpp"
#include "codec/journal_lists.hpp"
#include "codec/journal_message.hpp"
#include "codec/time.hpp"

namespace weir {
namespace {

void store(const ChannelPolicy& policy, v1::ChannelPolicy& out) {
  out.set_window(duration_text(policy.window));
  out.set_smoothing(policy.smoothing);
  out.set_spike(duration_text(policy.spike));
  out.set_cycle(duration_text(policy.cycle));
  out.set_stale_after(duration_text(policy.stale_after));
  out.set_overhead(policy.overhead);
  out.set_isolation_loss(policy.isolation_loss);
  out.set_threshold(policy.threshold);
  out.set_prediction(policy.prediction);
  out.set_lookahead(duration_text(policy.lookahead));
  out.set_burst_room(policy.burst_room);
}

void store(const PlacementPolicy& policy, v1::PlacementPolicy& out) {
  out.set_policy(policy.policy);
  out.set_ack_timeout(duration_text(policy.ack_timeout));
  out.set_backoff(duration_text(policy.backoff));
  out.set_max_backoff(duration_text(policy.max_backoff));
  out.set_remember_ended(duration_text(policy.remember_ended));
  out.set_max_waiting_jobs(policy.max_waiting_jobs);
  out.set_tasks_per_tick(policy.tasks_per_tick);
  out.set_hold_after(duration_text(policy.hold_after));
  out.set_max_holds(policy.max_holds);
  out.set_topology_label(policy.topology_label);
  out.set_home_wait(duration_text(policy.home_wait));
}

void store(const PreemptionPolicy& policy, v1::PreemptionPolicy& out) {
  out.set_enabled(policy.enabled);
  out.set_min_runtime(duration_text(policy.min_runtime));
  out.set_grace(duration_text(policy.grace));
  out.set_interval(duration_text(policy.interval));
  out.set_victims(policy.victims);
}

void store(const MigrationPolicy& policy, v1::MigrationPolicy& out) {
  out.set_enabled(policy.enabled);
  out.set_interval(duration_text(policy.interval));
  out.set_step_timeout(duration_text(policy.step_timeout));
  out.set_cooldown(duration_text(policy.cooldown));
  out.set_claim(duration_text(policy.claim));
  out.set_margin(policy.margin);
  out.set_copy_bandwidth(policy.copy_bandwidth.count);
  out.set_per_job(policy.per_job);
  out.set_per_link(policy.per_link);
  out.set_per_cluster(policy.per_cluster);
  out.set_drain_releases(policy.drain_releases);
  out.set_defrag_moves(policy.defrag_moves);
}

void store(const ReconciliationPolicy& policy, v1::ReconciliationPolicy& out) {
  out.set_grace(duration_text(policy.grace));
  out.set_suspect_after(duration_text(policy.suspect_after));
  out.set_lost_after(duration_text(policy.lost_after));
  out.set_hold_fraction(policy.hold_fraction);
  out.set_hold_nodes(policy.hold_nodes);
}

void store(const ServiceClass& service, v1::ServiceClass& out) {
  out.set_name(service.name);
  if (service.max_delay) {
    out.set_max_delay(duration_text(*service.max_delay));
  }
  if (service.max_loss) {
    out.set_max_loss(*service.max_loss);
  }
  out.set_priority(service.priority);
  out.set_burst_room(service.burst_room);
}

void store(const PoolSpec& pool, v1::Pool& out) {
  out.set_path(pool.path);
  store_units(pool.reservation, *out.mutable_reservation());
  store_units(pool.limit, *out.mutable_limit());
  out.set_share(pool.share);
  for (const auto& [resource, share] : pool.shares) {
    v1::Pool::Share& added = *out.add_shares();
    added.set_resource(resource);
    added.set_share(share);
  }
}

/// A setting that is younger than the entry keeps its default.
template <typename Value>
void load_setting(bool present, const Value& stored, Value& setting) {
  if (present) {
    setting = stored;
  }
}

void load_setting(bool present, const std::string& stored, Duration& setting) {
  if (present) {
    setting = parse_duration(stored, Field{"the policy's duration"});
  }
}

ChannelPolicy load(const v1::ChannelPolicy& in) {
  ChannelPolicy policy;
  load_setting(in.has_window(), in.window(), policy.window);
  load_setting(in.has_smoothing(), in.smoothing(), policy.smoothing);
  load_setting(in.has_spike(), in.spike(), policy.spike);
  load_setting(in.has_cycle(), in.cycle(), policy.cycle);
  load_setting(in.has_stale_after(), in.stale_after(), policy.stale_after);
  load_setting(in.has_overhead(), in.overhead(), policy.overhead);
  load_setting(in.has_isolation_loss(), in.isolation_loss(), policy.isolation_loss);
  load_setting(in.has_threshold(), in.threshold(), policy.threshold);
  load_setting(in.has_prediction(), in.prediction(), policy.prediction);
  load_setting(in.has_lookahead(), in.lookahead(), policy.lookahead);
  load_setting(in.has_burst_room(), in.burst_room(), policy.burst_room);
  return policy;
}

PlacementPolicy load(const v1::PlacementPolicy& in) {
  PlacementPolicy policy;
  load_setting(in.has_policy(), in.policy(), policy.policy);
  load_setting(in.has_ack_timeout(), in.ack_timeout(), policy.ack_timeout);
  load_setting(in.has_backoff(), in.backoff(), policy.backoff);
  load_setting(in.has_max_backoff(), in.max_backoff(), policy.max_backoff);
  load_setting(in.has_remember_ended(), in.remember_ended(), policy.remember_ended);
  load_setting(in.has_max_waiting_jobs(), in.max_waiting_jobs(), policy.max_waiting_jobs);
  load_setting(in.has_tasks_per_tick(), in.tasks_per_tick(), policy.tasks_per_tick);
  load_setting(in.has_hold_after(), in.hold_after(), policy.hold_after);
  load_setting(in.has_max_holds(), in.max_holds(), policy.max_holds);
  load_setting(in.has_topology_label(), in.topology_label(), policy.topology_label);
  load_setting(in.has_home_wait(), in.home_wait(), policy.home_wait);
  return policy;
}

PreemptionPolicy load(const v1::PreemptionPolicy& in) {
  PreemptionPolicy policy;
  load_setting(in.has_enabled(), in.enabled(), policy.enabled);
  load_setting(in.has_min_runtime(), in.min_runtime(), policy.min_runtime);
  load_setting(in.has_grace(), in.grace(), policy.grace);
  load_setting(in.has_interval(), in.interval(), policy.interval);
  load_setting(in.has_victims(), in.victims(), policy.victims);
  return policy;
}

MigrationPolicy load(const v1::MigrationPolicy& in) {
  MigrationPolicy policy;
  load_setting(in.has_enabled(), in.enabled(), policy.enabled);
  load_setting(in.has_interval(), in.interval(), policy.interval);
  load_setting(in.has_step_timeout(), in.step_timeout(), policy.step_timeout);
  load_setting(in.has_cooldown(), in.cooldown(), policy.cooldown);
  load_setting(in.has_claim(), in.claim(), policy.claim);
  load_setting(in.has_margin(), in.margin(), policy.margin);
  load_setting(in.has_copy_bandwidth(), in.copy_bandwidth(), policy.copy_bandwidth.count);
  load_setting(in.has_per_job(), in.per_job(), policy.per_job);
  load_setting(in.has_per_link(), in.per_link(), policy.per_link);
  load_setting(in.has_per_cluster(), in.per_cluster(), policy.per_cluster);
  load_setting(in.has_drain_releases(), in.drain_releases(), policy.drain_releases);
  // A Weir that did not know this setting made no such moves, and its journal must verify.
  policy.defrag_moves = in.defrag_moves();
  return policy;
}

ReconciliationPolicy load(const v1::ReconciliationPolicy& in) {
  ReconciliationPolicy policy;
  load_setting(in.has_grace(), in.grace(), policy.grace);
  load_setting(in.has_suspect_after(), in.suspect_after(), policy.suspect_after);
  load_setting(in.has_lost_after(), in.lost_after(), policy.lost_after);
  load_setting(in.has_hold_fraction(), in.hold_fraction(), policy.hold_fraction);
  load_setting(in.has_hold_nodes(), in.hold_nodes(), policy.hold_nodes);
  return policy;
}

ServiceClass load(const v1::ServiceClass& in) {
  ServiceClass service{.name = in.name(), .priority = in.priority(), .burst_room = in.burst_room()};
  if (in.has_max_delay()) {
    service.max_delay = parse_duration(in.max_delay(), Field{"a service class's delay"});
  }
  if (in.has_max_loss()) {
    service.max_loss = in.max_loss();
  }
  return service;
}

PoolSpec load(const v1::Pool& in) {
  PoolSpec pool{in.path(), load_units<Amounts>(in.reservation()), load_units<Amounts>(in.limit())};
  load_setting(in.has_share(), in.share(), pool.share);
  for (const v1::Pool::Share& share : in.shares()) {
    pool.shares.emplace(share.resource(), share.share());
  }
  return pool;
}

}  // namespace

void store_policy(const Policy& policy, v1::Policy& out) {
  store(policy.channel, *out.mutable_channel());
  store(policy.placement, *out.mutable_placement());
  store(policy.migration, *out.mutable_migration());
  store(policy.reconciliation, *out.mutable_reconciliation());
  for (const ServiceClass& service : policy.service_classes) {
    store(service, *out.add_service_classes());
  }
  store(policy.preemption, *out.mutable_preemption());
  for (const PoolSpec& pool : policy.pools) {
    store(pool, *out.add_pools());
  }
  store_lending_policy(policy, out);
}

Policy load_policy(const v1::Policy& in) {
  Policy policy{load(in.channel()), load(in.placement()), load(in.migration())};
  policy.reconciliation = load(in.reconciliation());
  for (const v1::ServiceClass& service : in.service_classes()) {
    policy.service_classes.push_back(load(service));
  }
  policy.preemption = load(in.preemption());
  for (const v1::Pool& pool : in.pools()) {
    policy.pools.push_back(load(pool));
  }
  load_lending_policy(in, policy);
  return policy;
}

}  // namespace weir
