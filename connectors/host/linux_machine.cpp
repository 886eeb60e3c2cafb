#include <fmt/format.h>
#include <netinet/in.h>

#include <csignal>
#include <mutex>

#include "connectors/host/cgroups.hpp"
#include "connectors/host/machines.hpp"
#include "connectors/host/packet_filter.hpp"
#include "connectors/host/process.hpp"
#include "connectors/host/routes.hpp"
#include "connectors/host/shaper.hpp"
#include "connectors/host/system.hpp"
#include "core/model/lookup.hpp"
#include "runtime/log.hpp"

namespace weir::host {
namespace {

using namespace agent;
using namespace std::chrono_literals;

/// Tries every step, and then throws for those that failed.
class BestEffort {
 public:
  template <typename Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      first_ = first_.empty() ? error.what() : first_;
      ++failures_;
    }
  }

  [[nodiscard]] std::string summary() const {
    return failures_ <= 1 ? first_ : fmt::format("{}; and {} more", first_, failures_ - 1);
  }

  void finish() const {
    if (failures_ > 0) {
      throw std::runtime_error(summary());
    }
  }

 private:
  std::string first_;
  int failures_ = 0;
};

class LinuxMachine final : public Machine {
 public:
  explicit LinuxMachine(const AgentConfig& config)
      : config_(config), filter_(config.flows.beacon_port) {}

  void confine(const Confinement& limits) override {
    if (!limits.cgroup.empty()) {
      cgroups_.make(limits.cgroup, limits.cpu);
    }
    if (!limits.rates.empty()) {
      cgroups_.mark_packets(limits.cgroup, class_of(limits.number));
    }
    const std::scoped_lock lock{network_};
    const Netlink netlink;
    for (const RateLimit& rate : limits.rates) {
      add_rate_limit(netlink, rate, limits.number);
    }
    for (const VirtualFunction& function :
         limits.function_rate ? limits.functions : std::vector<VirtualFunction>{}) {
      limit_function(netlink, function, limits.function_rate);
    }
    if (limits.address) {
      add_address(netlink, *limits.address);
    }
  }

  void free(const Confinement& limits) override {
    BestEffort steps;
    const std::scoped_lock lock{network_};
    for (const RateLimit& rate : limits.rates) {
      steps.attempt([&] { remove_rate_limit(Netlink{}, rate.interface, limits.number); });
    }
    for (const VirtualFunction& function : limits.functions) {
      if (limits.function_rate) {
        steps.attempt([&] { limit_function(Netlink{}, function, {}); });
      }
    }
    if (limits.address) {
      steps.attempt([&] { remove_address(Netlink{}, *limits.address); });
      steps.attempt([&] { filter_.stop_counting(limits.number); });  // A crash may have left it.
    }
    std::error_code ignored;
    std::filesystem::remove(output_of(limits.id), ignored);
    if (!steps.summary().empty()) {
      log(Severity::warning, fmt::format("clearing {} away: {}", limits.id, steps.summary()));
    }
  }

  void terminate(const Confinement& limits, Duration grace, const std::stop_token& stop) override {
    if (limits.cgroup.empty()) {
      return;
    }
    cgroups_.signal(limits.cgroup, SIGTERM);
    for (const Duration end = steady_now() + grace;
         cgroups_.populated(limits.cgroup) && steady_now() < end;) {
      pause(20ms, stop);
    }
    cgroups_.remove(limits.cgroup);
  }

  /// That a `wait` hook could not run, or was killed, says nothing of the workload.
  void run(const HookRun& run, const std::stop_token& stop) override {
    const Launch launch{
        config_.hooks.at(run.hook), run.input, output_of(run.id),
        run.cgroup.empty() ? std::vector<std::filesystem::path>{} : cgroups_.doors(run.cgroup),
        run.limit};
    for (LogThrottle warnings;; pause(2s, stop)) {
      try {
        return run_program(launch, stop);
      } catch (const std::runtime_error& error) {
        const std::string cause = fmt::format("hook {}: {}", name_of(run.hook), error.what());
        if (run.hook != Hook::wait || stop.stop_requested() ||
            dynamic_cast<const ExitStatus*>(&error) != nullptr) {
          throw std::runtime_error(cause);
        }
        if (warnings.allows(steady_now())) {
          log(Severity::warning, fmt::format("{}: {}; still trying", run.id, cause));
        }
      }
    }
  }

  bool await_packet(const Arrivals& arrivals, Duration limit,
                    const std::stop_token& stop) override {
    return while_counting(arrivals, [&] {
      for (const Duration end = steady_now() + limit; filter_.count(arrivals.number) == 0;
           pause(5ms, stop)) {
        if (steady_now() >= end) {
          return false;
        }
      }
      return true;
    });
  }

  bool await_quiet(const Arrivals& arrivals, Duration quiet, Duration limit,
                   const std::stop_token& stop) override {
    constexpr int looks_per_spell = 5;
    return while_counting(arrivals, [&] {
      const Duration end = steady_now() + limit;
      std::uint64_t seen = 0;
      for (Duration last = steady_now(); last < end;) {
        pause(quiet / looks_per_spell, stop);
        const Duration now = steady_now();
        if (const std::uint64_t count = filter_.count(arrivals.number);
            std::exchange(seen, count) != count) {
          last = steady_now();
        } else if (now - last >= quiet) {
          return true;
        }
      }
      return false;
    });
  }

  /// New mirrors come before the routes, and old ones go after them.
  void steer(const std::map<Ipv4, Course>& courses) override {
    std::set<Mirror> wanted;
    for (const auto& [flow, course] : courses) {
      if (course.mirror) {
        wanted.insert(
            {flow, std::min(course.via, *course.mirror), std::max(course.via, *course.mirror)});
      }
    }
    std::set<Mirror> both = mirrors_.value_or(wanted);
    both.insert(wanted.begin(), wanted.end());
    BestEffort steps;
    if (!both.empty()) {
      mirrors_.reset();  // A reload of the firewall may have flushed them.
    }
    steps.attempt([&] { set_mirrors(both); });

    const Netlink netlink;
    routes_ = own_routes(netlink);
    for (const auto& [flow, course] : courses) {
      const Ipv4* via = lookup(routes_, flow);
      if (via == nullptr || *via != course.via) {
        steps.attempt([&] {
          set_route(netlink, flow, course.via, via != nullptr);
          routes_[flow] = course.via;
        });
      }
    }
    for (const auto& [flow, via] : routes_) {
      if (!courses.contains(flow)) {
        steps.attempt([&] { remove_route(netlink, flow, via); });
      }
    }
    steps.attempt([&] { set_mirrors(wanted); });
    steps.finish();
  }

  /// One that is lost is followed by the next.
  void send_beacon(Ipv4 flow) override {
    if (routes_.contains(flow)) {
      const Descriptor out{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                           "send a beacon"};
      const sockaddr_in to{AF_INET, htons(config_.flows.beacon_port), {htonl(flow.bits)}};
      sendto(out.get(), nullptr, 0, 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
    }
  }

 private:
  [[nodiscard]] std::filesystem::path output_of(const std::string& id) const {
    return config_.state / (id + ".log");
  }

  void set_mirrors(const std::set<Mirror>& mirrors) {
    if (mirrors_ != mirrors) {
      filter_.set_mirrors(mirrors);
      mirrors_ = mirrors;
    }
  }

  template <typename Wait>
  bool while_counting(const Arrivals& arrivals, Wait wait) {
    const Held<rtnl_link> link =
        arrivals.interface.empty() ? nullptr : Netlink{}.find_link(arrivals.interface);
    // Nothing comes in by an interface that has vanished, and none has this index.
    const int index = arrivals.interface.empty() ? 0
                      : link                     ? rtnl_link_get_ifindex(link.get())
                                                 : INT_MAX;
    filter_.start_counting(arrivals, index, cgroups_.folder(arrivals.cgroup));
    BestEffort steps;
    bool result = false;
    steps.attempt([&] { result = wait(); });
    steps.attempt([&] { filter_.stop_counting(arrivals.number); });
    steps.finish();
    return result;
  }

  const AgentConfig& config_;
  Cgroups cgroups_;
  PacketFilter filter_;
  std::mutex network_;  // Tasks share an interface's queue.
  // Of a gateway, which one thread steers.
  std::optional<std::set<Mirror>> mirrors_;  // None until they have been set once.
  std::map<Ipv4, Ipv4> routes_;
};

}  // namespace

std::unique_ptr<Machine> linux_machine(const AgentConfig& config) {
  return std::make_unique<LinuxMachine>(config);
}

}  // namespace weir::host
