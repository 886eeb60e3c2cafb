#include "agent/config.hpp"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "codec/config_walk.hpp"
#include "codec/setting_syntax.hpp"
#include "codec/yaml_event.hpp"
#include "core/model/limits.hpp"

namespace weir::agent {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_arguments = 256;
constexpr std::size_t most_routes = 100'000;
constexpr std::size_t longest_interface = 15;
constexpr auto log_formats = std::to_array<std::string_view>({"text", "json"});

template <typename Value, typename Parse>
ConfigKey value_key(std::string_view name, Value& value, const Parse& parse,
                    bool required = false) {
  return {name,
          [&value, parse = std::decay_t<Parse>{parse}](const ConfigEntry& entry) {
            value = parse(single_value(entry.value));
          },
          required};
}

std::string interface_name(std::string_view text) {
  if (text.size() > longest_interface || text.find_first_of("/ :") != std::string_view::npos) {
    refuse_bounds(text, "an interface's name, of up to 15 bytes");
  }
  return required_name(text, {});
}

std::string cgroup_path(std::string_view text) {
  if (text.empty() || text.starts_with('/') || text.starts_with('.') ||
      text.find("..") != std::string_view::npos || text.find('"') != std::string_view::npos) {
    refuse_bounds(text, "a path below the root of the cgroups, such as weir; or off");
  }
  return lower_case(text) == "off" ? "" : required_name(text, {});
}

class AgentReader {
 public:
  AgentReader(const std::string& file, AgentConfig& config) : walk_{file, ""}, config_(config) {}

  void read(const YAML::Node& root) {
    const ConfigEntry top{.line = root.Mark().line, .value = root};
    const auto path = [&](std::string_view text) { return walk_.path_of(any_path().parse(text)); };
    walk_.read_keys(
        top, {{"kafka", [&](const auto& entry) { read_kafka(entry); }},
              {"node", [&](const auto& entry) { read_node(entry); }},
              value_key("register", config_.registers, true_or_false().parse),
              {"links", [&](const auto& entry) { read_links(entry); }},
              value_key("interval", config_.interval, duration_within(100ms, 10s).parse),
              value_key("state", config_.state, path),
              value_key("cgroup", config_.cgroup, cgroup_path),
              value_key("nvml", config_.nvml,
                        [](std::string_view text) {
                          return lower_case(text) == "off" ? "" : any_path().parse(text);
                        }),
              value_key("sysfs", config_.sysfs, path),
              {"hooks", [&](const auto& entry) { read_hooks(entry); }},
              {"flows", [&](const auto& entry) { read_flows(entry); }},
              {"log", [&](const auto& entry) {
                 walk_.read_keys(entry,
                                 {value_key("format", config_.logs_json, [](std::string_view text) {
                                   return chosen(text, log_formats, {}) == 1;
                                 })});
               }}});
    if (hooks_ && walk_.faults() == 0) {
      walk_.attempt(*hooks_, [&] { check_hooks(); });
    }
    walk_.finish();
  }

 private:
  void read_kafka(const ConfigEntry& section) {
    KafkaConfig& kafka = config_.kafka;
    walk_.read_keys(
        section,
        {{"brokers",
          [&](const auto& entry) { kafka.brokers = parse_brokers(listed_value(entry.value)); }},
         value_key("prefix", kafka.prefix, parse_prefix),
         value_key("format", kafka.format, Syntax<Format>::parse),
         {"properties", [&](const auto& entry) { read_properties(entry, walk_, kafka); }}});
  }

  void read_node(const ConfigEntry& section) {
    if (auto node = read_yaml_node(section, config_.node.name, walk_)) {
      config_.node = *std::move(node);
    }
  }

  void read_links(const ConfigEntry& list) {
    std::set<std::string> names;
    std::set<std::string> interfaces;
    config_.links.emplace();
    for (const ConfigEntry& item :
         walk_.items_of(list, limits::cards_per_node / 2, "each link begins with '- name:'")) {
      LinkConfig& link = config_.links->emplace_back();
      const std::size_t faults = walk_.faults();
      walk_.read_keys(
          item, {value_key("name", link.name, any_name().parse, true),
                 value_key("interface", link.interface, interface_name),
                 value_key("bandwidth", link.rate, rate_from({1000}).parse),
                 {"path",
                  [&](const auto& entry) {
                    link.path = words_of(entry, limits::links_per_path - 2, any_name().parse);
                  }},
                 value_key("shared", link.shared, true_or_false().parse),
                 value_key("shape", link.shape, true_or_false().parse),
                 value_key("virtual_functions", link.virtual_functions, true_or_false().parse)});
      if (walk_.faults() > faults) {
        continue;
      }
      walk_.attempt(item, [&] {
        link.interface = link.interface.empty() ? interface_name(link.name) : link.interface;
        if (!names.insert(link.name).second || !interfaces.insert(link.interface).second) {
          Field{}.refuse("another link has this name or this interface");
        }
        if (std::set(link.path.begin(), link.path.end()).size() < link.path.size() ||
            std::ranges::count(link.path, link.name) > 0) {
          Field{}.refuse("'path' names the shared links beyond this one, each once");
        }
      });
    }
  }

  template <typename Parse>
  std::vector<std::string> words_of(const ConfigEntry& list, std::size_t most, Parse parse) {
    std::vector<std::string> words;
    for (const ConfigEntry& item :
         walk_.items_of(list, most, "the items stand in brackets, as in [a, b]")) {
      walk_.attempt(item, [&] { words.push_back(parse(single_value(item.value))); });
    }
    return words;
  }

  void read_hooks(const ConfigEntry& section) {
    hooks_.emplace(section);
    std::vector<ConfigKey> keys{
        value_key("timeout", config_.hook_timeout, duration_within(100ms, 24h).parse)};
    for (std::size_t hook = 0; hook < hook_names.size(); ++hook) {
      keys.push_back({hook_names.at(hook), [this, hook](const ConfigEntry& entry) {
                        config_.hooks[static_cast<Hook>(hook)] = read_command(entry);
                      }});
    }
    walk_.read_keys(section, keys);
  }

  std::vector<std::string> read_command(const ConfigEntry& entry) {
    if (!entry.value.IsSequence() || entry.value.size() == 0) {
      Field{}.refuse(
          "expected a program and its arguments, as in [/usr/local/bin/hook, start]; no shell "
          "reads them");
    }
    auto words = words_of(entry, most_arguments, [](const std::string& word) { return word; });
    if (!words.empty()) {
      words.front() = walk_.path_of(any_path().parse(words.front()));
    }
    return words;
  }

  void check_hooks() const {
    if (!config_.hooks.empty() && !config_.runs_tasks()) {
      Field{}.refuse("without 'start' the agent only measures, and runs no other hook");
    }
    if (config_.runs_tasks() && config_.cgroup.empty() && !config_.hooks.contains(Hook::stop)) {
      Field{}.refuse("with 'cgroup: off', only a 'stop' hook can end a task");
    }
    if (config_.runs_tasks() && config_.is_gateway()) {
      Field{}.refuse("a gateway cannot run tasks: it would keep their flows' packets to itself");
    }
    if (config_.runs_tasks() && !config_.registers) {
      Field{}.refuse("a host that runs tasks must register; leave 'register: false' out");
    }
  }

  void read_flows(const ConfigEntry& section) {
    FlowConfig& flows = config_.flows;
    const auto port = [](std::string_view text) {
      return static_cast<std::uint16_t>(
          count_up_to(std::numeric_limits<std::uint16_t>::max()).parse(text));
    };
    walk_.read_keys(section,
                    {value_key("addresses", flows.addresses, parse_subnet, true),
                     {"routes", [&](const auto& entry) { read_routes(entry); }},
                     value_key("beacon_port", flows.beacon_port, port),
                     value_key("patience", flows.patience, duration_within(100ms, 20s).parse),
                     value_key("quiet", flows.quiet, duration_within(10ms, 1min).parse)});
  }

  void read_routes(const ConfigEntry& list) {
    for (const ConfigEntry& item :
         walk_.items_of(list, most_routes, "each route begins with '- node:'")) {
      GatewayRoute& route = config_.flows.routes.emplace_back();
      walk_.read_keys(item, {value_key("node", route.node, any_name().parse, true),
                             value_key("link", route.link, any_name().parse),
                             value_key("via", route.via, parse_ipv4, true)});
    }
  }

  ConfigWalk walk_;
  AgentConfig& config_;
  std::optional<ConfigEntry> hooks_;
};

}  // namespace

AgentConfig load_agent_config(const std::optional<std::string>& file,
                              const std::string& host_name) {
  AgentConfig config{.node = {.name = host_name, .cluster = "default"}};
  if (file) {
    AgentReader{*file, config}.read(load_yaml(*file));
  }
  return config;
}

}  // namespace weir::agent
