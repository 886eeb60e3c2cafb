#include "agent/procedure.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>

#include "codec/time.hpp"

namespace weir::agent {
namespace {

/// What a workload gets to end in, where its release gives no grace.
constexpr Duration least_grace = std::chrono::seconds{2};
/// The old queue has this many times `flows.quiet` to fall silent.
constexpr int quiet_spells = 10;

class Procedure {
 public:
  Procedure(const Work& work, const AgentConfig& config, const std::vector<Nic>& nics,
            Machine& machine, const std::stop_token& stop)
      : work_(work),
        copy_(work.copy),
        config_(config),
        nics_(nics),
        machine_(machine),
        stop_(stop) {}

  void carry_out() {
    switch (work_.duty) {
      case Duty::start:
        machine_.confine(confinement());
        return hook(Hook::start);
      case Duty::precopy:
        check_movable();
        machine_.confine(confinement());
        return hook(Hook::copy);
      case Duty::sync:
        hook(Hook::copy);
        machine_.confine(confinement());
        return hook(Hook::start);
      case Duty::dual_write:
        hook(Hook::dual_write);
        return await(Packets::delivered,
                     "the new path is broken, the flow is idle, or the new copy does not listen");
      case Duty::cutover:
        await(Packets::beacons, "the gateway has not switched, or the new path has broken");
        return hook(Hook::cutover);
      case Duty::drain:
        drain();
        return stop();
      case Duty::stop:
        return stop();
      case Duty::discard:
        return discard();
      case Duty::confine:
        machine_.confine(confinement());
        if (copy_.stage >= Stage::started) {
          hook(Hook::throttle);
        }
        return;
    }
  }

  void hook(Hook hook, Duration extra = {}) {
    if (config_.hooks.contains(hook)) {
      machine_.run(
          {hook, copy_.id(), hook == Hook::start ? copy_.cgroup : "", input_for(hook),
           hook == Hook::wait ? std::nullopt : std::optional{config_.hook_timeout + extra}},
          stop_);
    }
  }

 private:
  /// Empty where a flow may come in by several.
  [[nodiscard]] std::string interface_in(const Placement& place) const {
    const std::vector<const Nic*> nics = nics_in(place, nics_);
    return nics.size() == 1 ? nics.front()->link.interface : "";
  }

  /// The address comes only with the workload: from then on, the host's own packets stay here.
  [[nodiscard]] Confinement confinement() const {
    const Resources& asked = copy_.job().demand.resources;
    Confinement limits{copy_.id(),     copy_.number, copy_.cgroup,
                       asked.host.cpu, copy_.rates,  copy_.functions};
    if (!copy_.functions.empty()) {
      limits.function_rate = {asked.bandwidth.count / std::ssize(copy_.functions)};
    }
    // Rounded up, since zero is no limit.
    const auto slow = [&](auto& amount) {
      amount.count = ((amount.count * copy_.throttle) + 99) / 100;
    };
    slow(limits.cpu);
    slow(limits.function_rate);
    for (RateLimit& limit : limits.rates) {
      slow(limit.rate);
    }
    const bool too_early = work_.duty == Duty::precopy ||
                           (work_.duty == Duty::confine && copy_.stage < Stage::started);
    if (copy_.flow && !too_early) {
      limits.address = copy_.flow->address;
    }
    return limits;
  }

  [[nodiscard]] std::string input_for(Hook hook) const {
    using Json = nlohmann::ordered_json;
    const auto json_of = [](const PublishedDecision& one) {
      return Json::parse(encode_decision(one.header, one.decision, Format::json));
    };
    Json input{{"hook", name_of(hook)},
               {"id", copy_.id()},
               {"node", config_.node.name},
               {"job", work_.key.job.name},
               {"run", work_.key.job.run},
               {"task", work_.key.task},
               {"attempt", copy_.attempt()},
               {"spec", copy_.job().spec},
               {"flow", copy_.flow ? Json(to_text(copy_.flow->address)) : Json()},
               {"interfaces", Json::array()},
               {"cards", Json::array()},
               {"virtual_functions", Json::array()},
               {"grace_seconds", std::chrono::duration<double>(grace()).count()},
               {"throttle_percent", copy_.throttle},
               {"origin", json_of(copy_.origin)},
               {"command", work_.command ? json_of(*work_.command) : Json()}};
    for (const Nic* nic : nics_in(copy_.placement(), nics_)) {
      input["interfaces"].push_back(nic->link.interface);
    }
    for (const CardGrant& card : copy_.placement().cards) {
      input["cards"].push_back(
          {{"name", card.name}, {"uuid", card.uuid}, {"milli", card.share.count}});
    }
    for (const VirtualFunction& function : copy_.functions) {
      input["virtual_functions"].push_back({{"parent", function.parent},
                                            {"index", function.index},
                                            {"address", function.address},
                                            {"interface", function.interface}});
    }
    return input.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }

  /// DUAL_WRITE may be acked only on evidence, so a task that can give none is not even copied.
  void check_movable() const {
    if (work_.shares_flow && copy_.flow.value().mirrored && copy_.cgroup.empty()) {
      throw std::runtime_error(
          "with 'cgroup: off', the sockets of two copies on one host cannot be told apart");
    }
    if (copy_.job().demand.resources.bandwidth && !copy_.flow &&
        !config_.hooks.contains(Hook::dual_write)) {
      throw std::runtime_error(
          "the task has bandwidth, and nothing can move its traffic: its spec has no flow, and the "
          "agent no dual_write hook");
    }
  }

  void await(Packets kind, std::string_view meaning) {
    if (!copy_.flow || !copy_.flow->mirrored) {
      return;
    }
    const Arrivals arrivals{copy_.number, copy_.flow->address, interface_in(copy_.placement()),
                            kind, work_.shares_flow ? copy_.cgroup : ""};
    if (!machine_.await_packet(arrivals, config_.flows.patience, stop_)) {
      throw std::runtime_error(
          fmt::format("no {} of flow {} came in by {} within {}: {}",
                      kind == Packets::beacons ? "beacon" : "packet", to_text(arrivals.flow),
                      arrivals.interface.empty() ? "any interface" : arrivals.interface,
                      duration_text(config_.flows.patience), meaning));
    }
  }

  void drain() {
    const Placement& target = std::get<Migrate>(work_.command.value().decision.payload).move->to;
    const std::string interface = interface_in(copy_.placement());
    const bool same_way_in =
        target.node == config_.node.name &&
        (interface.empty() || interface_in(target).empty() || interface_in(target) == interface);
    if (!copy_.flow || same_way_in) {
      return;
    }
    if (!machine_.await_quiet({copy_.number, copy_.flow->address, interface}, config_.flows.quiet,
                              config_.flows.quiet * quiet_spells, stop_)) {
      throw std::runtime_error(fmt::format("flow {} still arrives here: a gateway has not switched",
                                           to_text(copy_.flow->address)));
    }
  }

  [[nodiscard]] Duration grace() const {
    const auto* release =
        work_.command ? std::get_if<Release>(&work_.command->decision.payload) : nullptr;
    return release != nullptr ? release->grace : Duration{};
  }

  /// Where there is a hook, the grace is the hook's to give.
  void clear_away() {
    Confinement limits = confinement();
    machine_.terminate(
        limits, config_.hooks.contains(Hook::stop) ? least_grace : std::max(grace(), least_grace),
        stop_);
    if (work_.shares_flow) {
      limits.address.reset();
    }
    machine_.free(limits);
  }

  /// After a failed hook the workload may still run, so it keeps its limits.
  void stop() {
    hook(Hook::stop, grace());
    clear_away();
  }

  void discard() {
    try {
      hook(Hook::stop);
    } catch (const std::runtime_error&) {
      clear_away();
      throw;
    }
    clear_away();
  }

  const Work& work_;
  const Copy& copy_;
  const AgentConfig& config_;
  const std::vector<Nic>& nics_;
  Machine& machine_;
  const std::stop_token& stop_;
};

template <typename Run>
std::string error_of(Run run) {
  try {
    run();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

std::string carry_out(const Work& work, const AgentConfig& config, const std::vector<Nic>& nics,
                      Machine& machine, const std::stop_token& stop) {
  return error_of([&] { Procedure{work, config, nics, machine, stop}.carry_out(); });
}

std::string await_end(const Work& work, const AgentConfig& config, const std::vector<Nic>& nics,
                      Machine& machine, const std::stop_token& stop) {
  return error_of([&] { Procedure{work, config, nics, machine, stop}.hook(Hook::wait); });
}

}  // namespace weir::agent
