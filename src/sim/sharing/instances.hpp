// The instance list of Alibaba's 2025 GPU trace, read into the model.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/resources.hpp"

namespace weir::sharing {

/// The trace gives bandwidth in percent of a NIC, so the rate changes no result.
inline constexpr BitsPerSecond nic_rate{100'000'000'000};
/// A named resource, counted in GiB.
inline constexpr std::string_view disk_resource = "disk";
inline constexpr std::int64_t gibibyte = std::int64_t{1024} * 1024 * 1024;

/// All that an instance asks for. Those of one shape are interchangeable.
struct Shape {
  std::string application;
  Resources resources;
  std::int32_t max_per_node = 0;  // Of the application's instances; 0 for no limit.

  auto operator<=>(const Shape&) const = default;
  [[nodiscard]] bool has_gpu() const { return resources.of(CardKind::gpu).count > 0; }
};

/// It wants a place from `from` to `until`, however long it has to wait for one.
struct Instance {
  std::size_t shape = 0;
  Duration from{};
  Duration until{};
};

struct InstanceList {
  std::vector<Shape> shapes;
  std::vector<Instance> instances;
  Duration span{};  // From 0 to the end of the last second that the list names.
};

struct Turn {
  Duration time{};
  bool arrives = false;  // Or else leaves.
  std::size_t instance = 0;

  auto operator<=>(const Turn&) const = default;
};

/// By time, departures first. Instances that never live are left out.
std::vector<Turn> turns_of(const InstanceList& list);

/// For nodes that say nothing of their disks.
void leave_out_disk(InstanceList& list);

/// Goes by the names in the header.
bool is_instance_list(std::string_view text);

/// `file` names the text in messages. Throws InputError, also for a list with no rows.
InstanceList read_instances(const std::string& file, std::string_view text);

}  // namespace weir::sharing
