#include "codec/settings.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>

#include "codec/policy_values.hpp"
#include "codec/setting_syntax.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

/// `place` finds the member, whose initialiser is the default.
template <typename Owner, typename Member, typename Value>
SettingOf<Owner> declare(std::string_view key, Member& (*place)(Owner&),
                         const Syntax<Value>& syntax, std::string_view help) {
  return {
      .key = key,
      .help = help,
      .bounds = syntax.bounds,
      .set = [=](Owner& owner,
                 std::string_view text) { place(owner) = static_cast<Member>(syntax.parse(text)); },
      .get =
          [=](const Owner& owner) {
            Owner copy = owner;
            return syntax.print(place(copy));
          }};
}

/// What a path of members leads to.
template <auto... Path>
auto& in(Config& config) {
  return (config.*....*Path);
}

template <auto Member>
constexpr auto& in_kafka = in<&Config::kafka, Member>;
template <auto Member>
constexpr auto& in_engine = in<&Config::engine, Member>;
template <auto Member>
constexpr auto& in_http = in<&Config::http, Member>;
template <auto Member>
constexpr auto& in_channel = in<&Config::policy, &Policy::channel, Member>;
template <auto Member>
constexpr auto& in_placement = in<&Config::policy, &Policy::placement, Member>;
template <auto Member>
constexpr auto& in_migration = in<&Config::policy, &Policy::migration, Member>;
template <auto Member>
constexpr auto& in_preemption = in<&Config::policy, &Policy::preemption, Member>;
template <auto Member>
constexpr auto& in_reconciliation = in<&Config::policy, &Policy::reconciliation, Member>;

template <auto Member>
constexpr auto& in_objectives = in<&Config::policy, &Policy::objectives, Member>;
template <auto Member>
auto& in_class(ServiceClass& service) {
  return service.*Member;
}

std::vector<Setting> declare_process() {
  return {
      declare("kafka.brokers", &in_kafka<&KafkaConfig::brokers>,
              Syntax<std::string>{"host:port, or several in a list or with commas", parse_brokers},
              "The brokers that Weir first connects to."),
      declare("kafka.prefix", &in_kafka<&KafkaConfig::prefix>,
              Syntax<std::string>{std::string{prefix_rule}, parse_prefix},
              "The shard's name, and the start of the names of its four topics."),
      declare("kafka.shards", &in_kafka<&KafkaConfig::shards>, shard_names(),
              "Serves a shard PREFIX.NAME for each name, in place of the one shard PREFIX."),
      declare("kafka.format", &in_kafka<&KafkaConfig::format>, Syntax<Format>{},
              "Of events, metrics and decisions. The journal is always Protobuf."),
      declare("kafka.partitions", &in_kafka<&KafkaConfig::partitions>, count_up_to(1024),
              "Of the events, metrics and decisions topics, where Weir creates them."),
      declare("kafka.replication", &in_kafka<&KafkaConfig::replication>, replica_count(),
              "Replicas of the topics that Weir creates; -1 takes the broker's default."),
      declare("kafka.schema_id", &in_kafka<&KafkaConfig::schema_id>, or_none(schema_id()),
              "Gives each decision a Schema Registry header with this id."),

      declare("journal.retention", &in<&Config::journal, &JournalConfig::retention>,
              duration_within(0s, 876000h),
              "How far back the journal can be replayed. What a restore needs is always kept."),
      declare("journal.snapshot_interval", &in<&Config::journal, &JournalConfig::snapshot_interval>,
              duration_within(1s, 24h),
              "The pause between snapshots; shorter while the journal grows fast."),

      declare("shadow.of", &in<&Config::shadow, &ShadowConfig::of>,
              or_none(Syntax<std::string>{std::string{prefix_rule}, parse_prefix}),
              "Reads the input of the shards with this prefix, and acts on nothing."),

      declare("standalone.directory", &in<&Config::standalone, &StandaloneConfig::directory>,
              or_none(any_path()),
              "Keeps the journal, the input and the output here, with no Kafka."),

      declare("engine.threads", &in_engine<&EngineConfig::threads>, count_up_to(256),
              "Threads that run the actors. Their number changes no decision."),
      declare("engine.events_per_tick", &in_engine<&EngineConfig::events_per_tick>,
              count_up_to(1'000'000), "The most records in one tick; the rest wait for the next."),
  };
}

std::vector<Setting> declare_operator() {
  static constexpr auto log_formats = std::to_array<std::string_view>({"text", "json"});
  return {
      declare("http.listen", &in_http<&HttpConfig::listen>,
              or_none(Syntax<std::string>{"host:port, or off", parse_listen}),
              "Where the API and the dashboard are served. Without it, 127.0.0.1:8080, or a free "
              "port if that is taken."),
      declare("http.advertise", &in_http<&HttpConfig::advertise>,
              or_none(Syntax<std::string>{"a URL with no path", parse_base_url}),
              "Where standbys send callers while this process is the owner. Without it, the "
              "address that it listens on, or the host's name."),
      declare("http.tls_certificate", &in_http<&HttpConfig::tls_certificate>, or_none(any_path()),
              "A certificate chain in PEM. With it, Weir serves HTTPS alone."),
      declare("http.tls_key", &in_http<&HttpConfig::tls_key>, or_none(any_path()),
              "Its private key in PEM, with no passphrase."),

      declare("log.format", &in<&Config::log, &LogConfig::format>, one_of(log_formats),
              "Of the log of `weir run`, on standard error."),
  };
}

std::vector<Setting> declare_channel() {
  return {
      declare("channel.window", &in_channel<&ChannelPolicy::window>, duration_within(0s, 1h),
              "Readings are averaged over this long before they are smoothed."),
      declare("channel.smoothing", &in_channel<&ChannelPolicy::smoothing>, fraction_above_zero(),
              "The weight of one second of new readings; 1 turns smoothing off."),
      declare("channel.spike", &in_channel<&ChannelPolicy::spike>, duration_within(0s, 1h),
              "Congestion counts once it has lasted this long."),
      declare("channel.cycle", &in_channel<&ChannelPolicy::cycle>, duration_within(1ms, 1h),
              "The shortest forecast. A task whose use climbs from 50% to 90% of its bandwidth "
              "within two cycles is marked bursty."),
      declare("channel.stale_after", &in_channel<&ChannelPolicy::stale_after>,
              duration_within(1ms, 8760h),
              "A link that was sampled and is then silent for this long takes no new bandwidth."),
      declare("channel.overhead", &in_channel<&ChannelPolicy::overhead>, fraction_below_one(),
              "The part of each link's rate that protocols use up."),
      declare("channel.isolation_loss", &in_channel<&ChannelPolicy::isolation_loss>,
              fraction_below_one(), "The part of a card's capacity lost when tenants share it."),
      declare("channel.threshold", &in_channel<&ChannelPolicy::threshold>, fraction_below_one(),
              "How far a reading must move before the capacity matrix is refreshed."),
      declare("channel.prediction", &in_channel<&ChannelPolicy::prediction>, true_or_false(),
              "Whether placement and migration go by the worse of present and forecast values."),
      declare("channel.lookahead", &in_channel<&ChannelPolicy::lookahead>, duration_within(0s, 1h),
              "How far a forecast looks ahead; `channel.cycle` if that is longer."),
      declare("channel.burst_room", &in_channel<&ChannelPolicy::burst_room>, part_of_bandwidth(),
              "Kept free for a task that is marked bursty, as a part of its bandwidth."),
  };
}

std::vector<Setting> declare_placement() {
  return {
      declare("placement.policy", &in_placement<&PlacementPolicy::policy>,
              one_of(placement_policies), "How a place is chosen among those that fit."),
      declare("placement.ack_timeout", &in_placement<&PlacementPolicy::ack_timeout>,
              duration_within(1ms, 8760h), "How long a node has to answer a command."),
      declare("placement.backoff", &in_placement<&PlacementPolicy::backoff>,
              duration_within(1ms, 24h),
              "The pause after a refused or timed-out attempt; it doubles with each further one."),
      declare("placement.max_backoff", &in_placement<&PlacementPolicy::max_backoff>,
              duration_within(1ms, 24h), "The longest such pause; at least `placement.backoff`."),
      declare("placement.remember_ended", &in_placement<&PlacementPolicy::remember_ended>,
              duration_within(0s, 8760h), "For this long, a submit of an ended run is rejected."),
      declare("placement.max_waiting_jobs", &in_placement<&PlacementPolicy::max_waiting_jobs>,
              count_up_to(100'000'000), "While this many jobs wait, new ones are rejected."),
      declare("placement.tasks_per_tick", &in_placement<&PlacementPolicy::tasks_per_tick>,
              count_up_to(1'000'000),
              "The most placements in one tick; the rest are carried over."),
      declare("placement.hold_after", &in_placement<&PlacementPolicy::hold_after>,
              duration_within(0s, 8760h),
              "A job that has waited this long may get room held for it."),
      declare("placement.max_holds", &in_placement<&PlacementPolicy::max_holds>,
              count_within(0, 1000), "The most such holds at once; 0 for none."),
      declare("placement.topology_label", &in_placement<&PlacementPolicy::topology_label>,
              any_name(),
              "The node label of which a gang prefers one value, unless it has a `topology`."),
      declare("placement.home_wait", &in_placement<&PlacementPolicy::home_wait>,
              duration_within(0s, 8760h), "How long a stateful task waits for its own node."),
  };
}

std::vector<Setting> declare_preemption() {
  return {
      declare(
          "preemption.enabled", &in_preemption<&PreemptionPolicy::enabled>, true_or_false(),
          "Whether running tasks are evicted for other work. A lender's owner evicts either way."),
      declare("preemption.min_runtime", &in_preemption<&PreemptionPolicy::min_runtime>,
              duration_within(0s, 8760h), "How long a task runs before it may be evicted."),
      declare("preemption.grace", &in_preemption<&PreemptionPolicy::grace>,
              duration_within(0s, 24h), "How long an evicted task may run on, to save its work."),
      declare("preemption.interval", &in_preemption<&PreemptionPolicy::interval>,
              duration_within(1ms, 24h),
              "How soon after a change the jobs that found no victims look again."),
      declare("preemption.victims", &in_preemption<&PreemptionPolicy::victims>,
              one_of(victim_policies),
              "How victims are chosen among the tasks that may be evicted."),
  };
}

std::vector<Setting> declare_migration() {
  return {
      declare("migration.enabled", &in_migration<&MigrationPolicy::enabled>, true_or_false(),
              "Whether running tasks are moved at all."),
      declare("migration.interval", &in_migration<&MigrationPolicy::interval>,
              duration_within(1ms, 24h),
              "The pause between correction passes, while tasks are in trouble."),
      declare("migration.step_timeout", &in_migration<&MigrationPolicy::step_timeout>,
              duration_within(1ms, 24h), "How long a node has to answer one step."),
      declare("migration.cooldown", &in_migration<&MigrationPolicy::cooldown>,
              duration_within(0s, 24h), "How long a task stays where a migration has left it."),
      declare("migration.claim", &in_migration<&MigrationPolicy::claim>, duration_within(0s, 24h),
              "How long a task in trouble keeps freed bandwidth from new work."),
      declare("migration.margin", &in_migration<&MigrationPolicy::margin>, fraction_below_one(),
              "How far within a task's limits its new place must be, as a part of them."),
      declare("migration.copy_bandwidth", &in_migration<&MigrationPolicy::copy_bandwidth>,
              rate_from({1'000'000}),
              "Booked for one copy; but at most a tenth of the task's narrowest link."),
      declare("migration.per_job", &in_migration<&MigrationPolicy::per_job>, count_up_to(100'000),
              "The most migrations of one job's tasks at once."),
      declare("migration.per_link", &in_migration<&MigrationPolicy::per_link>, count_up_to(100'000),
              "The most migrations over one link at once."),
      declare("migration.per_cluster", &in_migration<&MigrationPolicy::per_cluster>,
              count_up_to(100'000), "The most migrations in one cluster at once."),
      declare("migration.drain_releases", &in_migration<&MigrationPolicy::drain_releases>,
              count_up_to(100'000),
              "The most tasks that draining releases in one pass of a cluster."),
      declare("migration.defrag_moves", &in_migration<&MigrationPolicy::defrag_moves>,
              count_within(0, 64),
              "The most migrations that make room for one waiting task or gang; 0 for none."),
  };
}

std::vector<Setting> declare_reconciliation() {
  return {
      declare("reconciliation.grace", &in_reconciliation<&ReconciliationPolicy::grace>,
              duration_within(1ms, 24h),
              "How long a node's reports must differ from the ledger before Weir acts."),
      declare("reconciliation.suspect_after",
              &in_reconciliation<&ReconciliationPolicy::suspect_after>, duration_within(1ms, 24h),
              "A node that has sent reports and is then silent for this long takes no new work."),
      declare("reconciliation.lost_after", &in_reconciliation<&ReconciliationPolicy::lost_after>,
              duration_within(2ms, 8760h),
              "After this long its tasks wait for another place; at least twice `suspect_after`."),
      declare("reconciliation.hold_fraction",
              &in_reconciliation<&ReconciliationPolicy::hold_fraction>, fraction_up_to_one(),
              "While more than this part of the nodes is suspect, none is declared lost."),
      declare("reconciliation.hold_nodes", &in_reconciliation<&ReconciliationPolicy::hold_nodes>,
              count_up_to(1'000'000), "The fewest suspect nodes that make such a hold."),
  };
}

std::vector<Setting> declare_objectives() {
  const Syntax<double> weight = number_up_to(1'000'000);
  return {
      declare("objectives.cost", &in_objectives<&ObjectivesPolicy::cost>, weight,
              "What each unit of money an hour takes off a place's score."),
      declare("objectives.energy", &in_objectives<&ObjectivesPolicy::energy>, weight,
              "The same for each kilowatt."),
      declare("objectives.carbon", &in_objectives<&ObjectivesPolicy::carbon>, weight,
              "The same for each kilogram of CO2 an hour."),
      declare("objectives.card_watts", &in_objectives<&ObjectivesPolicy::card_watts>,
              number_up_to(most_watts),
              "What a busy accelerator draws, unless `objectives.model_watts` has its model."),
      declare("objectives.core_watts", &in_objectives<&ObjectivesPolicy::core_watts>,
              number_up_to(most_watts), "What a busy core draws."),
      declare("objectives.margin", &in_objectives<&ObjectivesPolicy::margin>,
              duration_within(1s, 8760h),
              "A job that waits for a better hour plans to end this long before its deadline."),
      declare("objectives.max_deferred", &in_objectives<&ObjectivesPolicy::max_deferred>,
              count_within(0, 10'000),
              "The most jobs that wait for a better hour at once; 0 for none."),
  };
}

std::vector<Setting> declare_all() {
  std::vector<Setting> all;
  for (const auto section :
       {declare_process, declare_operator, declare_channel, declare_placement, declare_preemption,
        declare_migration, declare_reconciliation, declare_objectives}) {
    std::ranges::move(section(), std::back_inserter(all));
  }
  return all;
}

}  // namespace

const std::vector<Setting>& settings() {
  static const std::vector<Setting> all = declare_all();
  return all;
}

const std::vector<SettingOf<ServiceClass>>& service_class_settings() {
  static const std::vector all{
      declare("name", &in_class<&ServiceClass::name>, any_name(),
              "What a submit's `service_class` names. Required, and unique in the list."),
      declare("max_delay", &in_class<&ServiceClass::max_delay>,
              or_none(duration_within(1us, 8760h)),
              "The delay that a task tolerates along its whole path."),
      declare("max_loss", &in_class<&ServiceClass::max_loss>, or_none(fraction_up_to_one()),
              "The loss that a task tolerates along its whole path."),
      declare("priority", &in_class<&ServiceClass::priority>, any_priority(),
              "Higher is placed first."),
      declare("burst_room", &in_class<&ServiceClass::burst_room>, part_of_bandwidth(),
              "Kept free for each task, as a part of its bandwidth."),
  };
  return all;
}

}  // namespace weir
