// The agent's configuration file.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/flow.hpp"
#include "codec/config.hpp"

namespace weir::agent {

struct LinkConfig {
  std::string name;
  std::string interface;
  std::optional<BitsPerSecond> rate;  // In place of the interface's speed.
  std::vector<std::string> path;      // The shared links beyond it.
  bool shared = false;                // It is itself a shared link, which this host only measures.
  bool shape = true;
  bool virtual_functions = true;
};

enum class Hook : std::uint8_t { start, wait, copy, dual_write, cutover, stop, throttle };

inline constexpr auto hook_names = std::to_array<std::string_view>(
    {"start", "wait", "copy", "dual_write", "cutover", "stop", "throttle"});

inline std::string_view name_of(Hook hook) {
  return hook_names.at(static_cast<std::size_t>(hook));
}

/// The next hop by which a gateway reaches a node or, with `link`, that link of it.
struct GatewayRoute {
  std::string node;
  std::string link;
  Ipv4 via;
};

struct FlowConfig {
  std::optional<Subnet> addresses;
  std::vector<GatewayRoute> routes;
  std::uint16_t beacon_port = 47990;
  Duration patience = std::chrono::seconds{5};
  Duration quiet = std::chrono::seconds{1};
};

struct AgentConfig {
  KafkaConfig kafka;
  NodeSpec node;  // Adds to what is discovered, and overrides it.
  bool registers = true;
  std::optional<std::vector<LinkConfig>> links;  // None for every physical NIC.
  Duration interval = std::chrono::seconds{1};
  std::filesystem::path state = "/var/lib/weir-agent";
  std::string cgroup = "weir";             // Empty for none.
  std::string nvml = "libnvidia-ml.so.1";  // Empty for none.
  std::filesystem::path sysfs = "/sys";
  std::map<Hook, std::vector<std::string>> hooks;
  Duration hook_timeout = std::chrono::minutes{5};
  FlowConfig flows;
  bool logs_json = false;

  [[nodiscard]] bool runs_tasks() const { return hooks.contains(Hook::start); }
  [[nodiscard]] bool is_gateway() const { return !flows.routes.empty(); }
};

/// With no file, the defaults. Throws InputError.
AgentConfig load_agent_config(const std::optional<std::string>& file, const std::string& host_name);

}  // namespace weir::agent
