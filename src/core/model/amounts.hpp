// Sums of resources by name, as pools count them.
#pragma once

#include <absl/numeric/int128.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/model/resources.hpp"

namespace weir {

/// Wide enough for the largest task times every task that a shard can hold.
using Sum = absl::int128;

/// The resources that are not named ones, the scarcest first.
inline constexpr std::array<std::string_view, 8> built_in_resources{
    "gpu", "fpga", "npu", "gpu_memory", "queues", "bandwidth", "cpu", "memory"};

/// By resource: bytes of `memory` and `gpu_memory`, bits a second of `bandwidth`, a count of
/// `queues`, and thousandths of any other.
using Amounts = std::map<std::string, Sum, std::less<>>;

/// The same, for what one node has.
using Units = std::map<std::string, std::int64_t, std::less<>>;

/// What one task counts for. Holds no zero.
Amounts amounts_of(const Resources& resources);

/// Adds `part` so many times, and drops what has become zero.
void add(Amounts& sum, const Amounts& part, std::int64_t times = 1);

/// How many of the units above make one core, card, byte, queue or bit a second.
std::int64_t units_in_one(std::string_view resource);

bool is_accelerator(std::string_view resource);

/// "4", "0.5", "16Gi", "25G".
std::string amount_text(std::string_view resource, Sum amount);
/// "4 gpu", "25G of bandwidth".
std::string amount_with_name(std::string_view resource, Sum amount);

}  // namespace weir
