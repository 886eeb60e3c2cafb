#include "sim/scenario/scenario_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "codec/config.hpp"
#include "codec/quantity.hpp"
#include "codec/resource_list.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "sim/scenario/shape_reader.hpp"
#include "sim/scenario/traffic.hpp"

namespace weir::scenario {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_entries = 64;  // Of any list.
constexpr std::int64_t most_nodes = 256;
constexpr std::int64_t most_steps = 10'000'000;
constexpr std::int64_t most_concurrent = 10'000;
constexpr double most_tasks = 1'000'000;
constexpr double most_rate = 1e15;

template <typename Named>
std::string new_name(const YamlValue& value, const std::vector<Named>& earlier) {
  std::string name = value.name();
  if (index_of(earlier, name)) {
    value.refuse(in_quotes(name) + " is given twice");
  }
  return name;
}

template <typename Named>
[[noreturn]] void refuse_unknown(const YamlValue& value, std::string_view what,
                                 const std::vector<Named>& known) {
  std::vector<std::string_view> names;
  for (const Named& item : known) {
    if (std::ranges::find(names, item.name) == names.end()) {
      names.emplace_back(item.name);
    }
  }
  value.refuse(fmt::format("{} is not {}{}", in_quotes(value.text()), what,
                           names.empty() ? "" : "; " + suggestion(value.text(), names)));
}

Labels read_labels(const YamlValue& owner, std::string_view key) {
  Labels labels;
  if (const auto map = owner.find(key)) {
    for (const auto& [name, value] : map->entries()) {
      labels[value.checked([&key = name] { return required_name(key, {}); })] = value.name();
    }
  }
  return labels;
}

template <typename Read>
auto read_resources(const YamlValue& map, Read read) {
  ResourceList list;
  for (const auto& [name, value] : map.entries()) {
    const ResourceList one{{name, value.text()}};
    // Alone first, so that a fault is given its own line.
    static_cast<void>(value.checked([&] { return read(one, Field{}); }));
    list.insert(*one.begin());
  }
  return map.checked([&] { return read(list, Field{}); });
}

double read_rate(const YamlValue& value) {
  const double rate = value.parsed(parse_rate).real();
  if (rate <= 0 || rate > most_rate) {
    value.refuse(in_quotes(value.text()) + " is not allowed; expected a rate above 0, up to 1P");
  }
  return rate;
}

/// Weir would make nothing of a rate that does not fit its integers.
void check_peak(const YamlValue& value, double rate, const Shape& shape) {
  if (rate * highest_factor(shape.trend) > most_rate) {
    value.refuse("its shape takes this traffic above the limit of 1P");
  }
}

Link read_link(const YamlValue& map, const std::vector<Link>& earlier) {
  map.allow({"name", "rate", "delay", "buffer", "burst"});
  Link link{.name = new_name(map.get("name"), earlier)};
  LinkPhysics& physics = link.physics;
  physics.rate = read_rate(map.get("rate"));
  if (const auto delay = map.find("delay")) {
    physics.propagation = seconds(delay->duration(0s, 10s));
  }
  if (const auto buffer = map.find("buffer")) {
    physics.buffer = seconds(buffer->duration(1us, 10s));
  }
  if (const auto burst = map.find("burst")) {
    physics.burst = 8 * burst->parsed(parse_bytes).real();
  }
  if (physics.burst > physics.rate * physics.buffer) {
    map.refuse(fmt::format("a 'burst' of {} does not fit the 'buffer', which holds {}",
                           to_text(Bytes{std::llround(physics.burst / 8)}),
                           to_text(Bytes{std::llround(physics.rate * physics.buffer / 8)})));
  }
  return link;
}

CardSpec read_card(const YamlValue& map, const NodeSpec& node, const std::vector<Link>& links) {
  constexpr auto kinds = std::to_array<std::string_view>({"gpu", "fpga", "npu", "nic"});
  map.allow({"name", "kind", "memory", "queues", "path"});
  CardSpec card{.name = new_name(map.get("name"), node.cards)};
  if (const auto kind = map.find("kind")) {
    card.kind =
        static_cast<CardKind>(kind->checked([&] { return chosen(kind->text(), kinds, {}); }));
  }
  if (const auto memory = map.find("memory")) {
    card.memory = memory->parsed(parse_bytes);
  }
  if (const auto queues = map.find("queues")) {
    card.queues = queues->integer(0, limits::queues_per_card);
  }
  for (const YamlValue& hop : map.items_of("path", limits::links_per_path)) {
    if (!index_of(links, hop.name())) {
      refuse_unknown(hop, "a link of this node or a shared one", links);
    }
    if (std::ranges::find(card.path, hop.name()) != card.path.end()) {
      hop.refuse(in_quotes(hop.name()) + " is given twice");
    }
    card.path.push_back(hop.name());
  }
  return card;
}

void read_nodes(const YamlValue& map, const std::vector<Link>& shared, Scenario& scenario) {
  map.allow({"name", "count", "labels", "resources", "links", "cards"});
  NodeSpec node{.cluster = "default", .labels = read_labels(map, "labels")};
  if (const auto resources = map.find("resources")) {
    node.resources = read_resources(*resources, read_node_resources);
  }
  std::vector<Link> links = shared;
  for (const YamlValue& item : map.items_of("links", most_entries)) {
    links.push_back(read_link(item, links));
    node.links.push_back({links.back().name, {std::llround(links.back().physics.rate)}});
  }
  if (node.links.empty()) {
    map.refuse("a node needs a link of its own, under 'links'");
  }
  for (const YamlValue& item : map.items_of("cards", most_entries)) {
    node.cards.push_back(read_card(item, node, links));
  }
  const YamlValue name = map.get("name");
  const auto count = map.find("count");
  for (std::int64_t copy = 1; copy <= (count ? count->integer(1, most_nodes) : 1); ++copy) {
    node.name = count ? fmt::format("{}-{}", name.name(), copy) : name.name();
    if (index_of(scenario.nodes, node.name)) {
      name.refuse(in_quotes(node.name) + " is given twice");
    }
    if (std::ssize(scenario.nodes) == most_nodes) {
      map.refuse(fmt::format("there are more nodes than the limit of {}", most_nodes));
    }
    for (std::size_t own = shared.size(); own < links.size(); ++own) {
      scenario.links.push_back({links[own].name, scenario.nodes.size(), links[own].physics});
    }
    scenario.nodes.push_back(node);
  }
}

JobSpec read_job(const YamlValue& map) {
  // As in a `submit` of a service that does not say otherwise.
  JobSpec job{.kind = JobKind::service,
              .preemptible = false,
              .service_class = map.get("service_class").name()};
  const YamlValue resources = map.get("resources");
  job.demand.resources = read_resources(resources, read_task_resources);
  read_rate(resources.get("bandwidth"));
  job.demand.selector = read_labels(map, "selector");
  if (const auto migratable = map.find("migratable")) {
    job.migratable = migratable->boolean();
  }
  if (const auto max_wait = map.find("max_wait")) {
    job.max_wait = max_wait->duration(0s, longest_run);
  }
  return job;
}

void read_population(const YamlValue& map, Workload& workload) {
  if (const auto resident = map.find("resident")) {
    workload.resident = resident->integer(1, most_concurrent);
  }
  if (map.find("concurrent") || map.find("lifetime") || map.find("arrivals")) {
    workload.concurrent = map.get("concurrent").number(0, most_concurrent);
    workload.lifetime = read_range(map.get("lifetime"), 1s);
  } else if (workload.resident == 0) {
    map.refuse("has no tasks; give 'resident', or 'concurrent' and 'lifetime'");
  }
  if (const auto arrivals = map.find("arrivals")) {
    workload.arrivals = read_trend(*arrivals);
  }
}

Workload read_workload(const YamlValue& map, const Scenario& scenario) {
  map.allow({"name", "service_class", "resources", "selector", "migratable", "state", "max_wait",
             "resident", "concurrent", "lifetime", "arrivals", "use", "demand"});
  Workload workload{.name = new_name(map.get("name"), scenario.workloads), .job = read_job(map)};
  const std::vector<ServiceClass>& classes = scenario.policy.service_classes;
  const auto service_class = index_of(classes, workload.job.service_class);
  if (!service_class) {
    refuse_unknown(map.get("service_class"), "among weir.service_classes", classes);
  }
  workload.service_class = *service_class;
  if (const auto state = map.find("state")) {
    workload.state = 8 * state->parsed(parse_bytes).real();
  }
  read_population(map, workload);
  if (const auto use = map.find("use")) {
    workload.use = use->number(0, 100);
  }
  if (const auto demand = map.find("demand")) {
    workload.demand = read_shape(*demand);
  }
  check_peak(map, workload.job.demand.resources.bandwidth.real() * workload.use, workload.demand);
  return workload;
}

void read_workloads(const YamlValue& list, Scenario& scenario) {
  double at_once = 0;
  double in_all = 0;
  for (const YamlValue& item : list.items(most_entries)) {
    const Workload& workload = scenario.workloads.emplace_back(read_workload(item, scenario));
    const double visitors = workload.concurrent * highest_factor(workload.arrivals);
    at_once += static_cast<double>(workload.resident) + visitors;
    if (visitors > 0) {
      in_all += visitors * (seconds(scenario.duration) + workload.lifetime.most) /
                workload.lifetime.mean();
    }
    if (at_once > most_concurrent || in_all > most_tasks) {
      item.refuse(fmt::format(
          "at their peak rates the workloads make {:.0f} tasks at once and {:.0f} in all; the "
          "limits are {} and {:.0f}",
          at_once, in_all, most_concurrent, most_tasks));
    }
  }
  if (scenario.workloads.empty()) {
    list.refuse("needs at least one workload");
  }
}

Background read_background(const YamlValue& map, const Scenario& scenario) {
  map.allow({"links", "rate", "shape", "roam"});
  std::set<std::size_t> links;
  for (const YamlValue& item : map.get("links").items(most_entries)) {
    const std::string name = item.name();
    bool found = false;
    for (std::size_t index = 0; index < scenario.links.size(); ++index) {
      const Link& link = scenario.links[index];
      if (link.name == name || scenario.full_name(link) == name) {
        links.insert(index);
        found = true;
      }
    }
    if (!found) {
      refuse_unknown(item, "a link, or a node and its link as in 'host-1/uplink'", scenario.links);
    }
  }
  Background background{.links = {links.begin(), links.end()}, .rate = read_rate(map.get("rate"))};
  if (const auto shape = map.find("shape")) {
    background.shape = read_shape(*shape);
  }
  check_peak(map, background.rate, background.shape);
  if (const auto roam = map.find("roam")) {
    roam->allow({"tenants", "stay", "ramp"});
    const auto tenants = roam->find("tenants");
    const auto ramp = roam->find("ramp");
    background.roam = Roaming{.stay = read_range(roam->get("stay"), 1s),
                              .ramp = ramp ? read_range(*ramp) : Range{},
                              .tenants = tenants ? tenants->integer(1, most_nodes) : 1};
  }
  if (links.size() < (background.roam ? 2 : 1)) {
    map.get("links").refuse(background.roam ? "roaming takes two links or more" : "is empty");
  }
  return background;
}

AgentBehaviour read_agents(const YamlValue& map) {
  map.allow({"start", "step", "changed", "pending_every", "refuse", "silent"});
  AgentBehaviour agents;
  for (const auto& [key, value] : map.entries()) {
    if (key == "start" || key == "step") {
      (key == "start" ? agents.start : agents.step) = read_range(value);
    } else if (key == "pending_every") {
      agents.pending_every = read_seconds(value, 1s);
    } else if (key == "changed") {
      agents.changed = value.number(0, 1);
    } else {
      (key == "refuse" ? agents.refuse : agents.silent) = value.number(0, 1);
    }
  }
  if (agents.refuse + agents.silent > 1) {
    map.refuse(fmt::format("'refuse' ({}) and 'silent' ({}) add up to over 1", agents.refuse,
                           agents.silent));
  }
  return agents;
}

CollectorBehaviour read_collectors(const YamlValue& map) {
  map.allow({"period", "rate_noise", "delay_noise", "missed"});
  CollectorBehaviour collectors;
  for (const auto& [key, value] : map.entries()) {
    if (key == "period") {
      collectors.period = value.duration(10ms, 1h);
    } else if (key == "missed") {
      collectors.missed = value.number(0, 1);
    } else {
      (key == "rate_noise" ? collectors.rate_noise : collectors.delay_noise) = value.number(0, 1);
    }
  }
  return collectors;
}

void read_clock(const YamlValue& root, std::optional<Duration> duration, Scenario& scenario) {
  const auto step = root.find("step");
  if (step) {
    scenario.step = step->duration(10ms, 1min);
  }
  const YamlValue written = root.get("duration");
  scenario.duration = duration.value_or(written.duration(10ms, longest_run));
  if (scenario.duration > longest_run || scenario.steps() < 1 || scenario.steps() > most_steps) {
    const std::string cause = fmt::format("{} is not from 1 to {} steps of {}, and at most {}",
                                          duration_text(scenario.duration), most_steps,
                                          duration_text(scenario.step), duration_text(longest_run));
    if (duration) {
      throw InputError("--duration: " + cause);
    }
    written.refuse(cause);
  }
  scenario.duration = scenario.step * scenario.steps();
  const auto collectors = root.find("collectors");
  if (collectors) {
    scenario.collectors = read_collectors(*collectors);
  }
  if (scenario.collectors.period % scenario.step != Duration{}) {
    (collectors ? *collectors : *step)
        .refuse(fmt::format("the collectors' period of {} is not a whole number of steps of {}",
                            duration_text(scenario.collectors.period),
                            duration_text(scenario.step)));
  }
  if (const auto allowance = root.find("startup_allowance")) {
    scenario.startup_allowance = read_seconds(*allowance);
  }
}

}  // namespace

Scenario load_scenario(const std::filesystem::path& file, std::optional<Duration> duration) {
  const YamlValue root(file);
  root.allow({"name", "description", "duration", "step", "startup_allowance", "weir", "links",
              "nodes", "workloads", "background", "agents", "collectors"});
  Scenario scenario{.name = root.get("name").name()};
  if (const auto description = root.find("description")) {
    scenario.description = description->text();
    scenario.description.erase(scenario.description.find_last_not_of('\n') + 1);
    std::ranges::replace(scenario.description, '\n', ' ');
    scenario.description = printable(scenario.description, limits::text_bytes);
  }
  read_clock(root, duration, scenario);
  scenario.policy = read_policy(root.get("weir").node(), file, "weir");

  std::vector<Link> shared;
  for (const YamlValue& item : root.items_of("links", most_entries)) {
    shared.push_back(read_link(item, shared));
  }
  scenario.links = shared;
  for (const YamlValue& item : root.get("nodes").items(most_nodes)) {
    read_nodes(item, shared, scenario);
  }
  if (scenario.nodes.empty()) {
    root.get("nodes").refuse("needs at least one node");
  }
  read_workloads(root.get("workloads"), scenario);
  for (const YamlValue& item : root.items_of("background", most_entries)) {
    scenario.background.push_back(read_background(item, scenario));
  }
  if (const auto agents = root.find("agents")) {
    scenario.agents = read_agents(*agents);
  }
  return scenario;
}

}  // namespace weir::scenario
