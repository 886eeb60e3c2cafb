#include <fmt/format.h>

#include "connectors/host/machines.hpp"
#include "connectors/host/system.hpp"
#include "runtime/log.hpp"

namespace weir::host {
namespace {

using namespace agent;

class DryMachine final : public Machine {
 public:
  explicit DryMachine(const AgentConfig& config) : config_(config) {}

  void confine(const Confinement& limits) override {
    if (!limits.cgroup.empty()) {
      would("make cgroup {} with {} CPU limit{}", limits.cgroup, limits.cpu ? "a" : "no",
            limits.cpu ? " of " + to_text(limits.cpu) : "");
    }
    for (const RateLimit& rate : limits.rates) {
      would("limit {} to {} on {}, at priority {}", limits.id,
            to_text(rate.rate ? rate.rate : rate.link), rate.interface, rate.priority);
    }
    for (const VirtualFunction& function : limits.functions) {
      would("give {} virtual function {} of {}{}", limits.id, function.index, function.parent,
            limits.function_rate ? ", limited to " + to_text(limits.function_rate) : "");
    }
    if (limits.address) {
      would("take the address {}", to_text(*limits.address));
    }
  }

  void free(const Confinement& limits) override {
    would("remove all that was made for {}", limits.id);
  }

  void terminate(const Confinement& limits, Duration grace,
                 const std::stop_token& /*stop*/) override {
    if (!limits.cgroup.empty()) {
      would("give the processes of {} {} to end", limits.id, to_text(grace));
    }
  }

  void run(const HookRun& run, const std::stop_token& stop) override {
    would("run hook {} for {}: {}", name_of(run.hook), run.id,
          fmt::join(config_.hooks.at(run.hook), " "));
    // What was never started never ends.
    while (run.hook == Hook::wait) {
      pause(std::chrono::hours{1}, stop);
    }
  }

  bool await_packet(const Arrivals& arrivals, Duration /*limit*/,
                    const std::stop_token& /*stop*/) override {
    would("wait for a {} of flow {}", arrivals.kind == Packets::beacons ? "beacon" : "packet",
          to_text(arrivals.flow));
    return true;
  }

  bool await_quiet(const Arrivals& arrivals, Duration /*quiet*/, Duration /*limit*/,
                   const std::stop_token& /*stop*/) override {
    would("wait for flow {} to drain", to_text(arrivals.flow));
    return true;
  }

  void steer(const std::map<Ipv4, Course>& courses) override {
    for (const auto& [flow, course] : courses) {
      if (const auto before = courses_.extract(flow); !before || before.mapped() != course) {
        would("route flow {} by {}{}", to_text(flow), to_text(course.via),
              course.mirror ? ", with a copy by " + to_text(*course.mirror) : "");
      }
    }
    for (const auto& [flow, course] : std::exchange(courses_, courses)) {
      would("remove the route of flow {}", to_text(flow));
    }
  }

  void send_beacon(Ipv4 /*flow*/) override {}

 private:
  template <typename... Values>
  static void would(fmt::format_string<Values...> text, Values&&... values) {
    log(Severity::info, "dry run: would " + fmt::format(text, std::forward<Values>(values)...));
  }

  const AgentConfig& config_;
  std::map<Ipv4, Course> courses_;
};

}  // namespace

std::unique_ptr<Machine> dry_machine(const AgentConfig& config) {
  return std::make_unique<DryMachine>(config);
}

}  // namespace weir::host
