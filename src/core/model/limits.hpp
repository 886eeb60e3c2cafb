// The fixed limits on input. A journal must stay readable, so they may be raised but never lowered.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::limits {

inline constexpr std::size_t record_bytes = std::size_t{512} * 1024;
inline constexpr int nesting = 32;
/// Of any name, label or model.
inline constexpr std::size_t name_bytes = 253;
/// Of a `ping`. A longer `error` is cut to this, since the ack or finish that holds it must count.
inline constexpr std::size_t text_bytes = 4096;
inline constexpr std::size_t spec_bytes = std::size_t{64} * 1024;
inline constexpr int tasks_per_job = 100'000;
inline constexpr std::size_t cards_per_node = 256;
inline constexpr std::size_t links_per_node = 512;
inline constexpr std::size_t links_per_path = 16;
inline constexpr std::size_t labels_per_node = 1024;
/// Of a job's labels, a selector, a model list or a set of resources.
inline constexpr std::size_t entries_per_list = 256;
/// In base units (cores, bytes, bits a second), so that thousandths of it fit in 63 bits.
inline constexpr std::int64_t quantity = 4'000'000'000'000'000;
inline constexpr std::int64_t queues_per_card = 1'000'000;
inline constexpr std::size_t service_classes = 256;
inline constexpr std::size_t pools = 10'000;
inline constexpr std::size_t leases = 1024;
inline constexpr std::size_t windows_per_lease = 64;
inline constexpr std::size_t rules = 1024;
inline constexpr std::size_t overflow_groups = 64;
inline constexpr int nodes_per_overflow_group = 10'000;
inline constexpr std::size_t pool_depth = 16;
/// Of a job's affinities, its anti-affinities, its spreads, and its wishes.
inline constexpr std::size_t layout_rules = 64;
inline constexpr int wish_weight = 100;
/// A larger gang is told only of its first member, since each member's list grows with the gang.
inline constexpr std::size_t peers = 1024;
inline constexpr std::size_t clusters = 1024;
inline constexpr std::size_t ended_runs = 1'000'000;

}  // namespace weir::limits
