#include "connectors/agent/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/agent/crew.hpp"
#include "connectors/agent/gateway.hpp"
#include "connectors/agent/store.hpp"
#include "connectors/agent/wire.hpp"
#include "connectors/host/hardware.hpp"
#include "connectors/host/machines.hpp"
#include "connectors/host/surveyor.hpp"
#include "connectors/system/clock.hpp"

namespace weir::agent {
namespace {

using namespace std::chrono_literals;

constexpr int decisions_per_turn = 1000;

class Service {
 public:
  Service(const AgentConfig& config, Mode mode)
      : config_(config),
        mode_(mode),
        store_(config, mode.dry_run),
        acts_(store_.fault().empty()),
        surveyor_(config, store_.saved().gpus),
        wire_(mode.stdio
                  ? stdio_wire(bell_)
                  : kafka_wire(config, mode.dry_run ? std::nullopt : store_.saved().positions,
                               bell_)),
        machine_(mode.dry_run ? host::dry_machine(config) : host::linux_machine(config)),
        roster_(store_.saved().roster, store_.rebooted(), config.flows.addresses),
        gateway_(config.flows, store_.saved().claims, *machine_),
        crew_(config, *machine_, bell_) {
    if (!acts_) {
      log(Severity::error,
          fmt::format("the agent {}. It measures, and refuses every command", store_.fault()));
    }
  }

  void run(const std::stop_token& stop) {
    const std::stop_callback wake{stop, [this] { bell_.ring(); }};
    while (!stop.stop_requested()) {
      const bool last = wire_->ended();
      note_connection();
      const bool more = read_decisions();
      const Duration now = clock_.steady();
      measure(now);
      if (config_.is_gateway() && acts_ && wire_->caught_up()) {
        unsaved_ |= gateway_.steer(now, clock_.wall());
      }
      work(now);
      if (last && roster_.idle()) {
        break;
      }
      const Duration next =
          std::min({sampling_.next(), reporting_.next(),
                    wire_->caught_up() ? gateway_.next_beacon() : Duration::max()});
      bell_.wait(more ? Duration{} : next - clock_.steady());
    }
    save();
  }

 private:
  void send(Event event) {
    event.time = clock_.wall();
    if (mode_.dry_run) {
      print_event(event);
    } else {
      wire_->send(event);
    }
  }

  /// Nothing is queued through an outage: afterwards, all that matters is said again.
  void note_connection() {
    const int connection = wire_->connection();
    if (std::exchange(connection_, connection) != connection && connection != 0) {
      log(Severity::info,
          fmt::format("ready: {} '{}' in shard '{}'", config_.registers ? "node" : "gateway",
                      config_.node.name, config_.kafka.prefix));
      registering_.hasten();
      roster_.repeat_answers();
    }
  }

  /// Returns whether there may be more.
  bool read_decisions() {
    for (int count = 0; count < decisions_per_turn; ++count) {
      const std::optional<Received> received = wire_->next();
      if (!received) {
        return false;
      }
      const Decision& decision = received->published.decision;
      if (config_.is_gateway()) {
        gateway_.follow(*received, clock_.wall());
      }
      if (!config_.runs_tasks() || received->history ||
          decision_key(decision) != config_.node.name) {
        continue;
      }
      if (const auto* throttle = std::get_if<Throttle>(&decision.payload)) {
        roster_.throttle(*throttle);
      }
      if (!is_command(decision)) {
        continue;
      }
      if (acts_) {
        roster_.accept(received->published);
      } else {
        send({.payload = Ack{decision.id, "the agent " + store_.fault()}});
      }
    }
    return true;
  }

  void measure(Duration now) {
    const bool rediscovered = discovering_.due(now);
    if (rediscovered) {
      surveyor_.rediscover();
    }
    if (const bool due = registering_.due(now); due || rediscovered) {
      register_host(due);
    }
    if (sampling_.due(now)) {
      if (Sample sample = surveyor_.sample(); sample != Sample{}) {
        send({.payload = std::move(sample)});
      }
    }
    if (surveyor_.take_renewed()) {
      roster_.doubt_limits();
    }
    unsaved_ |= store_.saved().gpus != surveyor_.inventory().gpus;
  }

  void register_host(bool even_unchanged) {
    const std::vector<Event> events = registration(config_, surveyor_.inventory());
    std::string text;
    for (const Event& event : events) {
      text += encode_event(event, Format::json);
    }
    if (std::exchange(registered_, text) != text || even_unchanged) {
      std::ranges::for_each(events, [&](const Event& event) { send(event); });
    }
  }

  /// A backlog is read to its end first, so that nothing is started which it also releases.
  void work(Duration now) {
    crew_.collect(roster_);
    const std::vector<Nic>& nics = surveyor_.inventory().nics;
    std::vector<Work> begun;
    if (wire_->caught_up()) {
      const auto idle_functions = [&](const std::string& card) {
        const auto nic =
            std::ranges::find(nics, card, [](const Nic& one) { return one.link.name; });
        return nic != nics.end() && nic->functions > 0
                   ? host::idle_functions(config_.sysfs, nic->link.interface)
                   : std::vector<VirtualFunction>{};
      };
      begun = roster_.begin_work({config_.cgroup, nics, idle_functions});
    }
    if (connection_ != 0 && ageing_.due(now)) {
      roster_.age();
      unsaved_ |= wire_->positions() != store_.saved().positions;
    }
    unsaved_ |= roster_.take_changed() || (!store_.saved().positions && wire_->positions());
    const std::string unsafe = unsaved_ ? save() : "";
    for (Work& work : begun) {
      // What is made with no record of it would be lost to the agent after a restart.
      if (!unsafe.empty() && work.duty <= Duty::sync) {
        roster_.complete(work, unsafe);
        bell_.ring();
      } else {
        crew_.launch(std::move(work), nics);
      }
    }
    crew_.follow(roster_, nics);
    report(now);
  }

  void report(Duration now) {
    const bool due = reporting_.due(now);
    if (due) {
      roster_.announce_pending();
    }
    for (Event& event : roster_.take_events()) {
      send(std::move(event));
    }
    // Where another program runs the tasks, it also speaks for the node's life.
    if (due && config_.runs_tasks()) {
      send({.payload = Report{config_.node.name, acts_ && wire_->caught_up()
                                                     ? std::optional{roster_.report()}
                                                     : std::nullopt}});
    }
  }

  /// Returns why it could not.
  std::string save() {
    Saved& saved = store_.saved();
    saved.positions = mode_.stdio ? saved.positions : wire_->positions();
    saved.roster = roster_.state();
    saved.claims = gateway_.claims();
    saved.gpus = surveyor_.inventory().gpus;
    try {
      store_.save();
      unsaved_ = false;
      return "";
    } catch (const std::runtime_error& error) {
      const std::string cause = fmt::format("the agent cannot save its state: {}", error.what());
      if (saving_warnings_.allows(clock_.steady())) {
        log(Severity::error, cause);
      }
      return cause;
    }
  }

  const AgentConfig& config_;
  Mode mode_;
  SystemClock clock_{{}};
  kafka::Bell bell_;
  Store store_;
  bool acts_;
  host::Surveyor surveyor_;
  std::unique_ptr<Wire> wire_;
  std::unique_ptr<Machine> machine_;
  Roster roster_;
  Gateway gateway_;
  Crew crew_;

  int connection_ = 0;
  bool unsaved_ = true;
  std::string registered_;
  LogThrottle saving_warnings_;
  Chore sampling_{config_.interval, clock_.steady() + config_.interval};
  Chore reporting_{5s, clock_.steady() + config_.interval};
  Chore discovering_{10s, clock_.steady() + 10s};
  Chore registering_{1min, {}};
  Chore ageing_{1min, clock_.steady() + 1min};
};

}  // namespace

void serve(const AgentConfig& config, Mode mode, const std::stop_token& stop) {
  Service{config, mode}.run(stop);
}

void describe(const AgentConfig& config) {
  host::Surveyor surveyor{config, {}};
  std::ranges::for_each(registration(config, surveyor.inventory()), print_event);
  SystemClock clock{{}};
  clock.sleep(config.interval);
  print_event({clock.wall(), surveyor.sample()});
}

}  // namespace weir::agent
