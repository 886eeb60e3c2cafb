// Why a node cannot take a task, as data.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/model/job.hpp"

namespace weir {

/// From the most lasting to the most fleeting. A node is known by the first that applies to it,
/// so the node with the last obstacle in this order is the one that came nearest.
enum class Obstacle : std::uint8_t {
  labels,
  taint,
  no_resource,
  no_cards,
  model,
  no_link,
  rule,
  rented,
  few_cards,
  small_numa,
  small_card_memory,
  small_queues,
  small_cpu,
  small_memory,
  small_named,
  small_link,
  node_unhealthy,
  card_unhealthy,
  link_unregistered,
  link_down,
  cordoned,
  silent,
  not_lent,
  outlasts_window,
  owner_stale,
  card_share,
  card_memory,
  queues,
  numa,
  cpu,
  memory,
  named,
  lease_full,
  apart,
  stale,
  delay,
  loss,
  congested,
};
inline constexpr std::size_t obstacle_count = static_cast<std::size_t>(Obstacle::congested) + 1;

struct Refusal {
  Obstacle obstacle = Obstacle::labels;
  /// In the unit of the obstacle's resource. For a limit, `wanted` is the limit.
  double wanted = 0;
  double offered = 0;
  std::string_view resource;  // Or a rule. It points into the request or the filter.
  CardKind kind = CardKind::gpu;
  std::size_t path = 0;          // For an obstacle on a path: which of the node's.
  std::size_t cards_wanted = 1;  // Of that kind.
  std::size_t cards_passed = 0;  // How many got past this obstacle.

  /// Ranks refusals by the same obstacle: higher came nearer.
  [[nodiscard]] double closeness() const;
  [[nodiscard]] bool nearer_than(const Refusal& other) const;
};

/// What has to grow or get better before an obstacle can lift.
enum class Relief : std::uint8_t {
  fleet,
  cards,
  cpu,
  memory,
  named,
  channel,
  departure,  // Some task has left its node.
  arrival     // Some task has been placed.
};
using Reliefs = std::bitset<static_cast<std::size_t>(Relief::arrival) + 1>;

constexpr Reliefs only(Relief relief) {
  return {1ULL << static_cast<unsigned>(relief)};
}

/// From `cards` to `channel`: what the end of a booking can bring.
inline constexpr Reliefs room_reliefs{0b111110};

/// Always holds `Relief::fleet`: a change to nodes, links, health or policy can lift anything.
Reliefs reliefs_of(Obstacle obstacle);
Reason reason_of(Obstacle obstacle);
/// Whether `Refusal::path` applies.
bool is_on_path(Obstacle obstacle);
/// As the enumerator is spelled.
std::string_view to_text(Obstacle obstacle);

/// How many nodes each obstacle stopped.
using Tally = std::array<std::int64_t, obstacle_count>;

}  // namespace weir
