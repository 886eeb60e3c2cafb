// What a node offers and what a task asks for.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/constraints.hpp"
#include "core/model/rule.hpp"
#include "core/model/units.hpp"

namespace weir {

enum class CardKind : std::uint8_t { gpu, fpga, npu, nic };

/// The kinds that are asked for by share or by count. A NIC is asked for by its queues.
inline constexpr std::array accelerator_kinds{CardKind::gpu, CardKind::fpga, CardKind::npu};

std::string_view to_text(CardKind kind);

struct HostResources {
  Milli cpu;
  Bytes memory;
  std::map<std::string, Milli> named;  // Holds no zero.

  auto operator<=>(const HostResources&) const = default;

  WEIR_FIELDS(cpu, memory, named)
};

/// What one task takes.
struct Resources {
  HostResources host;
  /// Indexed by CardKind. Under one card it is a share; otherwise a multiple of `whole_card`.
  std::array<Milli, accelerator_kinds.size()> accelerators{};
  Bytes gpu_memory;         // On each GPU of the task; on one GPU if it asks for no share.
  std::int64_t queues = 0;  // On one NIC.
  BitsPerSecond bandwidth;

  auto operator<=>(const Resources&) const = default;
  [[nodiscard]] Milli& of(CardKind kind) { return accelerators.at(static_cast<std::size_t>(kind)); }
  [[nodiscard]] Milli of(CardKind kind) const {
    return accelerators.at(static_cast<std::size_t>(kind));
  }

  WEIR_FIELDS(host, accelerators, gpu_memory, queues, bandwidth)
};

/// A class of request: all that decides where a task may go, and nothing of whose it is.
struct Demand {
  Resources resources;
  std::vector<std::string> models;  // Sorted and unique; empty allows any.
  Labels selector;
  std::optional<Duration> max_delay;   // Above zero.
  std::optional<double> max_loss;      // Fraction of packets, 0 to 1.
  BitsPerSecond burst_room;            // Kept free beside its bandwidth. From its service class.
  std::vector<LabelExpression> match;  // Sorted and unique, like the next.
  std::vector<Toleration> tolerations;
  bool same_numa = false;  // All of the task's cards, its NIC too, on one NUMA node.
  /// If there are any, the node must pass all tests of one of them. Sorted and unique, like each.
  std::vector<std::vector<LabelExpression>> any_of;
  std::map<CardKind, std::string> card_tags;  // What its cards of each kind must have.

  Conditions conditions;  // Empty in a job. A cluster fills them in when it looks for a place.
  auto operator<=>(const Demand&) const = default;

  /// The headroom that it takes to admit the task.
  [[nodiscard]] BitsPerSecond headroom() const { return resources.bandwidth + burst_room; }

  /// Whether the task is booked on a path of links at all.
  [[nodiscard]] bool uses_channel() const {
    return resources.bandwidth.count > 0 || max_delay || max_loss;
  }

  WEIR_FIELDS(resources, models, selector, max_delay, max_loss, burst_room, match, tolerations,
              same_numa, any_of, card_tags)
};

}  // namespace weir
