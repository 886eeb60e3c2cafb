#include "sim/trace.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "sim/csv_table.hpp"

namespace weir {
namespace {

constexpr std::int64_t mebibyte = std::int64_t{1024} * 1024;
constexpr auto max_gpus = static_cast<std::int64_t>(limits::cards_per_node);
constexpr std::int64_t max_seconds = 10'000'000'000;  // Admits Unix times.
/// Pods may have to run one after another, and the clock holds 292,000 years.
constexpr std::chrono::years max_total_runtime{100'000};

HostResources host_resources(const CsvTable& table) {
  return {.cpu = {table.number("cpu_milli", limits::quantity)},
          .memory = {table.number("memory_mib", limits::quantity / mebibyte) * mebibyte}};
}

/// In capitals, so that two lists agree on a model however each was typed.
std::string model_name(absl::string_view text) {
  return absl::AsciiStrToUpper(absl::StripAsciiWhitespace(text));
}

NodeSpec node_of_row(const CsvTable& table) {
  NodeSpec node{.name = std::string(table.text("sn")),
                .cluster = "default",
                .resources = host_resources(table)};
  if (node.name.empty()) {
    table.fail("sn", "a node needs a name");
  }
  if (const std::string name = lower_case(node.name); name == "total" || name == "sum") {
    table.fail("sn", "this looks like a row of totals, not a node; remove or rename it");
  }
  const std::string model = model_name(std::string(table.text("model")));
  for (const std::string_view column : {"sn", "model"}) {
    if (table.text(column).size() > limits::name_bytes) {
      table.fail(column, fmt::format("longer than {} bytes", limits::name_bytes));
    }
  }
  const std::int64_t gpus = table.number("gpu", max_gpus);
  for (std::int64_t index = 0; index < gpus; ++index) {
    node.cards.push_back({.name = fmt::format("gpu{}", index), .model = model});
  }
  return node;
}

Demand demand_of_row(const CsvTable& table) {
  const std::int64_t cards = table.number("num_gpu", max_gpus);
  const Milli share{table.number("gpu_milli", whole_card.count)};
  if ((cards == 0) != (share.count == 0)) {
    table.fail("gpu_milli", fmt::format("is {} while num_gpu is {}; either both are 0 or neither",
                                        share.count, cards));
  }
  if (cards > 1 && share != whole_card) {
    table.fail("gpu_milli", "must be 1000 when num_gpu is above 1: only one card can be shared");
  }

  Demand demand{.resources = {.host = host_resources(table)}};
  demand.resources.of(CardKind::gpu) = share * cards;
  if (cards > 0) {
    std::set<std::string> models;
    const std::string spec(table.text("gpu_spec"));
    for (const absl::string_view model : absl::StrSplit(spec, '|', absl::SkipWhitespace())) {
      models.insert(model_name(model));
    }
    demand.models.assign(models.begin(), models.end());
  }
  return demand;
}

/// A pod that the traced cluster never started has only its lifetime to go by.
void read_times(const CsvTable& table, Pod& pod) {
  const auto time = [&](std::string_view column) {
    return std::chrono::seconds{table.number(column, max_seconds)};
  };
  const std::string_view start =
      table.text("scheduled_time").empty() ? "creation_time" : "scheduled_time";
  pod.arrival = time("creation_time");
  pod.runtime = time("deletion_time") - time(start);
  if (pod.runtime < Duration::zero()) {
    table.fail("deletion_time", fmt::format("is before {}", start));
  }
}

}  // namespace

TraceNodes read_nodes(const std::string& file, std::string_view text, const NodeFitter& fit) {
  CsvTable table(file, text, "cpu_milli");
  for (const std::string_view column : {"sn", "memory_mib", "gpu"}) {
    table.require(column, table.has("num_gpu") ? "this looks like a pod list" : "");
  }
  TraceNodes nodes;
  std::map<std::string_view, std::size_t> lines;
  while (table.next_row()) {
    if (nodes.size() == max_trace_nodes) {
      table.fail({}, fmt::format("more than {} nodes", max_trace_nodes));
    }
    const auto node = std::make_shared<NodeSpec>(node_of_row(table));
    if (fit) {
      fit(table, *node);
    }
    nodes.push_back(node);
    if (const auto [first, fresh] = lines.emplace(node->name, table.line()); !fresh) {
      table.fail("sn", fmt::format("{} is also on line {}", in_quotes(node->name), first->second));
    }
  }
  if (!gpu_capacity(nodes)) {
    table.fail("gpu", "the list has no node with a GPU");
  }
  return nodes;
}

std::vector<Pod> read_pods(const std::string& file, std::string_view text, PodTimes times) {
  CsvTable table(file, text, "cpu_milli");
  for (const std::string_view column : {"memory_mib", "num_gpu", "gpu_milli"}) {
    table.require(column, table.has("sn") ? "this looks like a node list" : "");
  }
  if (times == PodTimes::required) {
    for (const std::string_view column : {"creation_time", "deletion_time"}) {
      table.require(column, "run a list without times with --fill 1.3");
    }
  }
  std::vector<Pod> pods;
  Duration total_runtime{};
  while (table.next_row()) {
    if (pods.size() == max_trace_pods) {
      table.fail({}, fmt::format("more than {} pods", max_trace_pods));
    }
    Pod& pod = pods.emplace_back(Pod{.demand = demand_of_row(table)});
    if (times == PodTimes::required) {
      read_times(table, pod);
    }
    total_runtime += pod.runtime;
    if (total_runtime > max_total_runtime) {
      table.fail("deletion_time", fmt::format("the runtimes so far add up to over {} years",
                                              max_total_runtime.count()));
    }
  }
  if (pods.empty()) {
    table.fail({}, "the list has no pods");
  }
  return pods;
}

Milli gpu_capacity(const TraceNodes& nodes) {
  Milli capacity;
  for (const auto& node : nodes) {
    capacity += whole_card * static_cast<std::int64_t>(node->cards.size());
  }
  return capacity;
}

}  // namespace weir
