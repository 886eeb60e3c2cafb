#include "codec/telemetry_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codec/config.hpp"
#include "codec/config_walk.hpp"
#include "codec/setting_syntax.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_metric_rules = 1'000;
constexpr std::size_t most_ports = 100'000;
constexpr std::string_view source_form = "- {topic: otlp_metrics, format: otlp_proto}";
constexpr auto metric_kinds = std::to_array<std::string_view>({"gauge", "counter"});

std::string name_in(const ConfigEntry& entry) {
  return required_name(single_value(entry.value), {});
}

Signal signal_in(const ConfigEntry& entry) {
  return static_cast<Signal>(chosen(single_value(entry.value), signal_names, {}));
}

double number_in(const ConfigEntry& entry, const std::string& bounds, double above) {
  const auto allowed = [=](double value) { return std::isfinite(value) && value > above; };
  return number_where<double>(bounds, allowed).parse(single_value(entry.value));
}

class SourceReader {
 public:
  SourceReader(const Config& config, ConfigWalk& walk) : config_(config), walk_(walk) {}

  TelemetrySource read(const ConfigEntry& item) {
    const std::size_t faults = walk_.faults();
    walk_.read_keys(
        item, {{"topic", [&](const auto& entry) { source_.topic = topic_in(entry); }},
               {"url", [&](const auto& entry) { source_.targets.push_back({url_in(entry)}); }},
               {"node", [&](const auto& entry) { node_ = name_in(entry); }},
               {"targets", [&](const auto& entry) { read_targets(entry); }},
               {"format", [&](const auto& entry) { source_.format = format_in(entry); }},
               {"shard", [&](const auto& entry) { source_.shard = shard_in(entry); }},
               {"interval",
                [&](const auto& entry) {
                  source_.interval = duration_within(100ms, 1min).parse(single_value(entry.value));
                }},
               {"token_file", [&](const auto& entry) { source_.token_file = path_in(entry); }},
               {"ca_file", [&](const auto& entry) { source_.ca_file = path_in(entry); }},
               {"host_label", [&](const auto& entry) { source_.host_label = name_in(entry); }},
               {"hosts", [&](const auto& entry) { source_.hosts = walk_.names_of(entry); }},
               {"rename", [&](const auto& entry) { source_.rename = walk_.names_of(entry); }},
               {"ports", [&](const auto& entry) { read_ports(entry); }},
               {"metrics", [&](const auto& entry) { read_metrics(entry); }},
               {"fatal_xids", [&](const auto& entry) { read_xids(entry); }}});
    if (walk_.faults() == faults) {
      walk_.attempt(item, [&] { check_whole(item.value); });
    }
    if (!node_.empty() && !source_.targets.empty()) {
      source_.targets.front().node = node_;
    }
    return std::move(source_);
  }

 private:
  void check_whole(const YAML::Node& keys) const {
    const auto has = [&](const char* key) { return keys.IsMap() && keys[key] ? 1 : 0; };
    if (has("topic") + has("url") + has("targets") != 1) {
      Field{}.refuse(fmt::format("a source needs one of 'topic', 'url' and 'targets', as in '{}'",
                                 source_form));
    }
    if (has("node") > has("url")) {
      Field{}.refuse("'node' goes with 'url'; for others, map hosts to nodes with 'hosts'");
    }
    if (has("topic") > has("format")) {
      Field{}.refuse(
          fmt::format("a topic needs a 'format': {}", fmt::join(telemetry_formats, ", ")));
    }
    if (has("topic") > 0 && has("interval") + has("token_file") + has("ca_file") > 0) {
      Field{}.refuse("'interval', 'token_file' and 'ca_file' are for scraping, not for a topic");
    }
  }

  [[nodiscard]] std::string topic_in(const ConfigEntry& entry) const {
    if (config_.standalone.directory) {
      Field{}.refuse("a topic needs Kafka, which standalone.directory goes without");
    }
    return parse_prefix(single_value(entry.value));
  }

  static std::string url_in(const ConfigEntry& entry) {
    return parse_scrape_url(single_value(entry.value));
  }

  static TelemetryFormat format_in(const ConfigEntry& entry) {
    return static_cast<TelemetryFormat>(chosen(single_value(entry.value), telemetry_formats, {}));
  }

  [[nodiscard]] std::string path_in(const ConfigEntry& entry) const {
    return walk_.path_of(any_path().parse(single_value(entry.value)));
  }

  [[nodiscard]] std::string shard_in(const ConfigEntry& entry) const {
    std::string name = name_in(entry);
    if (std::ranges::count(config_.kafka.shards, name) == 0) {
      Field{}.refuse(in_quotes(name) + " is not among kafka.shards");
    }
    return name;
  }

  void read_targets(const ConfigEntry& list) {
    for (const ConfigEntry& item : walk_.items_of(
             list, most_scrape_targets, "each target is a URL, or has a 'url' and a 'node'")) {
      ScrapeTarget& target = source_.targets.emplace_back();
      if (item.value.IsScalar()) {
        walk_.attempt(item, [&] { target.url = url_in(item); });
        continue;
      }
      walk_.read_keys(item, {{"url", [&](const auto& entry) { target.url = url_in(entry); }, true},
                             {"node", [&](const auto& entry) { target.node = name_in(entry); }}});
    }
  }

  void read_ports(const ConfigEntry& list) {
    for (const ConfigEntry& item :
         walk_.items_of(list, most_ports, "each port begins with '- switch:'")) {
      std::pair<std::string, std::string> port;
      PortTarget target;
      const std::size_t faults = walk_.faults();
      walk_.read_keys(
          item, {{"switch", [&](const auto& entry) { port.first = name_in(entry); }, true},
                 {"interface", [&](const auto& entry) { port.second = name_in(entry); }, true},
                 {"node", [&](const auto& entry) { target.node = name_in(entry); }},
                 {"link", [&](const auto& entry) { target.link = name_in(entry); }, true}});
      if (walk_.faults() == faults && !source_.ports.emplace(port, target).second) {
        walk_.note(item.line, item.key, "this port is given twice");
      }
    }
  }

  void read_metrics(const ConfigEntry& list) {
    for (const ConfigEntry& item :
         walk_.items_of(list, most_metric_rules, "each metric begins with '- name:'")) {
      MetricRule& rule = source_.metrics.emplace_back();
      walk_.read_keys(
          item, {{"name", [&](const auto& entry) { rule.name = name_in(entry); }, true},
                 {"as", [&](const auto& entry) { rule.signal = signal_in(entry); }, true},
                 {"kind",
                  [&](const auto& entry) {
                    rule.counter = chosen(single_value(entry.value), metric_kinds, {}) == 1;
                  },
                  true},
                 {"scale",
                  [&](const auto& entry) { rule.scale = number_in(entry, "a number above 0", 0); }},
                 {"label", [&](const auto& entry) { rule.label = name_in(entry); }},
                 {"sum_over", [&](const auto& entry) { rule.sum_over = name_in(entry); }},
                 {"where", [&](const auto& entry) { rule.where = walk_.names_of(entry); }},
                 {"equals", [&](const auto& entry) {
                    rule.equals = number_in(entry, "a number", -HUGE_VAL);
                  }}});
    }
  }

  void read_xids(const ConfigEntry& list) {
    constexpr int most = 1000;
    source_.fatal_xids.clear();
    for (const ConfigEntry& item :
         walk_.items_of(list, most, "each item is a code, as in [48, 79]")) {
      walk_.attempt(item, [&] {
        source_.fatal_xids.insert(
            static_cast<int>(count_up_to(most).parse(single_value(item.value))));
      });
    }
  }

  const Config& config_;
  ConfigWalk& walk_;
  TelemetrySource source_;
  std::string node_;
};

}  // namespace

std::vector<TelemetrySource> read_telemetry(const ConfigEntry& list, const Config& config,
                                            ConfigWalk& walk) {
  std::vector<TelemetrySource> sources;
  for (const ConfigEntry& item : walk.items_of(
           list, most_telemetry_sources, fmt::format("each source is like '{}'", source_form))) {
    sources.push_back(SourceReader{config, walk}.read(item));
  }
  return sources;
}

std::string parse_scrape_url(std::string_view text) {
  const std::string scheme = lower_case(text.substr(0, text.find("://")));
  if ((scheme != "http" && scheme != "https") || text.size() <= scheme.size() + 3 ||
      !is_printable(text) || text.find(' ') != std::string_view::npos) {
    Field{}.refuse("expected an address such as http://n1:9100/metrics");
  }
  // Otherwise a password with a '/' in it could not be told from a path, and would be logged.
  if (text.find('@', text.find_first_of("/?#", scheme.size() + 3)) != std::string_view::npos) {
    Field{}.refuse("write an '@' in the path as %40, and a '/' in a password as %2F");
  }
  const std::string url = scheme + std::string{text.substr(scheme.size())};
  return url.find_first_of("/?", scheme.size() + 3) == std::string::npos ? url + "/metrics" : url;
}

std::string shown_url(std::string_view url) {
  const std::size_t authority = url.find("://") + 3;
  url = url.substr(0, url.find('?'));
  const std::size_t user_end = url.rfind('@');
  return fmt::format("{}{}", url.substr(0, authority),
                     url.substr(user_end == std::string_view::npos ? authority : user_end + 1));
}

}  // namespace weir
