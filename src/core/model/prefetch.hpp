// Fetches memory into the cache while other work goes on. In a large fleet, waiting for the memory
// of a node or an actor costs more than all that is done with it.
#pragma once

#include <cstddef>
#include <span>

namespace weir {

inline constexpr std::size_t cache_line = 64;

[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
  }
  // Without a side effect, g++ drops each call to a function that does nothing but this.
  asm volatile("");
}

template <typename Item>
[[gnu::always_inline]] inline void prefetch(std::span<Item> items) {
  prefetch(items.data(), items.size_bytes());
}

}  // namespace weir
