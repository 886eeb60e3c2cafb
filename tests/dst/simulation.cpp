#include "tests/dst/simulation.hpp"

#include <variant>

#include "runtime/log.hpp"

namespace weir::dst {
namespace {

using namespace std::chrono_literals;

constexpr Duration round_length = 500ms;
constexpr int stormy_rounds = 160;
constexpr int most_calm_rounds = 120;

Config config_for(PortableRandom& random) {
  Config config;
  config.kafka.format = random.chance(0.25) ? Format::json : Format::protobuf;
  config.journal = {.retention = 10s * random.below(3),
                    .snapshot_interval = 3s * (1 + random.below(4))};
  config.engine = {.threads = random.chance(0.25) ? 2U : 1U,
                   .events_per_tick = random.chance(0.25) ? 12 : 1000};
  return config;
}

}  // namespace

Simulation::Simulation(std::uint64_t seed, Flaw flaw)
    : faults_(seed),
      workload_(seed, std::string{placement_policies.at(seed % placement_policies.size())}),
      config_(config_for(faults_.random)),
      broker_(timeline_, flaw),
      referee_(broker_, config_.kafka.format) {
  set_log_threshold(Severity::error);
  broker_.on_commit = [this](const JournalItem& item) {
    if (item.label.kind == ItemKind::entry) {
      workload_.see(referee_.check_tick(item));
    } else {
      referee_.check_snapshot(item);
    }
  };
  broker_.on_trim = [this] { referee_.check_restores(); };
}

void Simulation::run() {
  for (int round = 0; round < stormy_rounds; ++round) {
    send(*workload_.next_tick());
    keep_group();
    trouble_a_process();
    trouble_the_shard();
    timeline_.run_for(std::max(round_length, broker_.up_from() - timeline_.now()));
  }
  faults_.calm = true;
  for (int round = 0;
       in_flight_ > 0 || !referee_.all_input_is_taken() || referee_.policy() != config_.policy;
       ++round) {
    referee_.require(round < most_calm_rounds, "the shard does not catch up once all is well");
    keep_group();
    timeline_.run_for(round_length);
  }
  referee_.check_restores();
}

void Simulation::send(const Tick& tick) {
  config_.policy = tick.policy.value_or(config_.policy);
  for (Event event : tick.events) {
    if (std::holds_alternative<Ack>(event.payload) && faults_.strike(Fault::lost_ack, 0.05)) {
      continue;
    }
    if (event.time) {
      event.time = start_of_time + timeline_.now() + (*event.time - tick.now.wall);
    }
    const bool metric = std::holds_alternative<Sample>(event.payload) ||
                        std::holds_alternative<Report>(event.payload);
    const std::size_t partition = metric ? 2 : faults_.random.below(2);
    const std::string bytes = encode_event(event, config_.kafka.format);
    deliver(partition, bytes, faults_.up_to(faults_.strike(Fault::delay, 0.05) ? 10s : 100ms));
    if (faults_.strike(Fault::duplicate, 0.05)) {
      deliver(partition, bytes, faults_.up_to(10s));
    }
    if (faults_.strike(Fault::garbage, 0.01)) {
      deliver(partition, bytes.substr(0, bytes.size() - 1), 0s);
    }
  }
}

void Simulation::deliver(std::size_t partition, const std::string& bytes, Duration delay) {
  ++in_flight_;
  timeline_.after(delay, [this, partition, bytes] {
    --in_flight_;
    if (broker_.up()) {
      broker_.produce(partition, bytes);
    } else {
      deliver(partition, bytes, broker_.up_from() - timeline_.now());
    }
  });
}

/// A member hears late of a change, or not at all while frozen, so two may believe that they own.
void Simulation::keep_group() {
  const Process* holder = members_.at(seat_);
  const bool silent = holder != nullptr && (holder->ended() || holder->frozen());
  if ((silent && faults_.random.chance(0.5)) || faults_.strike(Fault::rebalance, 0.02)) {
    seat_ = (seat_ + 1 + faults_.random.below(members_.size() - 1)) % members_.size();
  }
  for (std::size_t index = 0; index < members_.size(); ++index) {
    Process*& member = members_[index];
    if (member == nullptr || (member->ended() && faults_.random.chance(0.3))) {
      member = &processes_.emplace_back(Stage{timeline_, broker_, faults_, referee_, config_});
    }
    if (!member->frozen() && faults_.random.chance(0.8)) {
      member->tell(index == seat_);
    }
  }
}

void Simulation::trouble_a_process() {
  Process* victim =
      members_.at(faults_.random.chance(0.6) ? seat_ : faults_.random.below(members_.size()));
  const Duration moment = faults_.up_to(round_length);
  if (faults_.strike(Fault::kill, 0.02)) {
    timeline_.after(moment, [victim] { victim->kill(); });
  } else if (faults_.strike(Fault::clean_stop, 0.01)) {
    timeline_.after(moment, [victim] { victim->ask_to_stop(); });
  } else if (faults_.strike(Fault::freeze, 0.03)) {
    timeline_.after(moment, [this, victim] { victim->freeze(faults_.up_to(20s)); });
  } else if (faults_.strike(Fault::clock_jump, 0.01)) {
    victim->set_clock_off(faults_.up_to(2h) - 1h);
  }
}

void Simulation::trouble_the_shard() {
  if (faults_.strike(Fault::outage, 0.01)) {
    broker_.go_down(faults_.up_to(5s));
  } else if (faults_.strike(Fault::long_outage, 0.004)) {
    broker_.go_down(10min);
  } else if (broker_.can_damage() && faults_.strike(Fault::damaged_snapshot, 0.03)) {
    broker_.damage_snapshot(faults_.random.below(1000));
  } else if (faults_.strike(Fault::new_policy, 0.01)) {
    config_.policy.placement.policy =
        placement_policies.at(faults_.random.below(placement_policies.size()));
  }
}

}  // namespace weir::dst
