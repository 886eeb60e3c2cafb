#include "sim/sharing/instances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "sim/csv_table.hpp"
#include "sim/trace.hpp"

namespace weir::sharing {
namespace {

constexpr std::string_view key_column = "app_name";
constexpr double most_requested = 1'000'000;  // Cores, or GiB.
constexpr double latest_second = 1'000'000'000;

std::string application_of_row(const CsvTable& table) {
  const std::string_view name = table.text(key_column);
  if (name.empty() || name.size() >= limits::name_bytes || !is_printable(name) ||
      name.find('/') != std::string_view::npos) {
    table.fail(key_column,
               fmt::format("{} cannot name a pool: give 1 to {} bytes of UTF-8 with no '/'",
                           in_quotes(name), limits::name_bytes - 1));
  }
  return std::string(name);
}

Resources resources_of_row(const CsvTable& table) {
  const auto scaled = [&](std::string_view column, double most, std::int64_t unit) {
    return std::int64_t{std::llround(table.real(column, most) * static_cast<double>(unit))};
  };
  Resources resources{.host = {.cpu = {scaled("cpu_request", most_requested, whole_card.count)},
                               .memory = {scaled("memory_request", most_requested, gibibyte)}},
                      .bandwidth = {scaled("rdma_request", 100, nic_rate.count / 100)}};
  resources.of(CardKind::gpu) =
      whole_card * table.number("gpu_request", static_cast<std::int64_t>(limits::cards_per_node));
  if (const Milli disk{scaled("disk_request", most_requested, whole_card.count)}; disk) {
    resources.host.named.emplace(disk_resource, disk);
  }
  return resources;
}

std::int32_t max_per_node_of_row(const CsvTable& table) {
  constexpr std::string_view column = "max_instance_per_node";
  const std::string_view cell = table.text(column);
  if (cell == "-1" || cell == "-1.0" || cell == "-1.00") {
    return 0;
  }
  if (cell.find_first_of("123456789") != 0) {
    table.fail(column, in_quotes(cell) + " is neither a count from 1 nor -1, which means no limit");
  }
  return static_cast<std::int32_t>(table.number(column, limits::tasks_per_job));
}

/// The trace's own notes call an empty time NaN.
std::optional<Duration> time_of_row(const CsvTable& table, std::string_view column) {
  if (const std::string cell = lower_case(table.text(column)); cell.empty() || cell == "nan") {
    return std::nullopt;
  }
  return std::chrono::round<Duration>(
      std::chrono::duration<double>(table.real(column, latest_second)));
}

}  // namespace

std::vector<Turn> turns_of(const InstanceList& list) {
  std::vector<Turn> turns;
  for (std::size_t index = 0; index < list.instances.size(); ++index) {
    if (const Instance& instance = list.instances[index]; instance.from < instance.until) {
      turns.push_back({instance.from, true, index});
      turns.push_back({instance.until, false, index});
    }
  }
  std::ranges::sort(turns);
  return turns;
}

void leave_out_disk(InstanceList& list) {
  for (Shape& shape : list.shapes) {
    shape.resources.host.named.clear();
  }
}

bool is_instance_list(std::string_view text) {
  return CsvTable::mentions(text, "cpu_request") && !CsvTable::mentions(text, "cpu_milli");
}

InstanceList read_instances(const std::string& file, std::string_view text) {
  CsvTable table(file, text, key_column);
  for (const std::string_view column :
       {"cpu_request", "gpu_request", "rdma_request", "memory_request", "disk_request",
        "max_instance_per_node", "creation_time", "deletion_time"}) {
    table.require(column);
  }
  InstanceList list;
  std::map<Shape, std::size_t> shapes;
  std::set<std::string> applications;
  while (table.next_row()) {
    const Shape shape{application_of_row(table), resources_of_row(table),
                      max_per_node_of_row(table)};
    const auto [known, fresh] = shapes.try_emplace(shape, shapes.size());
    if (fresh) {
      list.shapes.push_back(shape);
      applications.insert(shape.application);
    }
    if (list.instances.size() == max_trace_pods || applications.size() > limits::pools) {
      table.fail({}, fmt::format("more than {} instances or {} applications", max_trace_pods,
                                 limits::pools));
    }
    const Duration from = time_of_row(table, "creation_time").value_or(Duration::zero());
    const std::optional<Duration> until = time_of_row(table, "deletion_time");
    if (until && *until < from) {
      table.fail("deletion_time", "is before creation_time");
    }
    list.instances.push_back({known->second, from, until.value_or(Duration::max())});
    list.span = std::max(list.span, until.value_or(from) + std::chrono::seconds{1});
  }
  if (list.instances.empty()) {
    table.fail({}, "the list has no instances");
  }
  for (Instance& instance : list.instances) {
    instance.until = std::min(instance.until, list.span);
  }
  return list;
}

}  // namespace weir::sharing
