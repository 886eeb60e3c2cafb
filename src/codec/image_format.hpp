// How the values of an Image are stored, and the kinds of type that it may hold.
//
//   integer, enumerator, time, amount   a varint, zigzag-encoded
//   double                              its 8 bytes, little-endian
//   string; policy                      a length and the bytes; those of a weir.v1.Policy
//   optional                            0, or 1 and the value
//   pair                                both values
//   list, set, map                      a count and the items, sorted where the type has no order
//   type with WEIR_FIELDS               a count and the members
//   shared pointer                      0 for null; 1 and the value; or n + 2 to repeat value n of
//                                       those that were stored by a 1, counted as they end
#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/model/units.hpp"

namespace weir::image {

template <typename Type, template <typename...> typename Template>
inline constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <typename Type>
concept Whole = std::is_integral_v<Type> || std::is_enum_v<Type>;

template <typename Type>
concept Map = requires { typename Type::mapped_type; };

template <typename Type, typename Visitor>
concept HasFields = requires(Type& value, Visitor& visitor) { value.fields(visitor); };

/// The entries of any map, by key.
template <Map Entries>
std::vector<const typename Entries::value_type*> in_key_order(const Entries& map) {
  std::vector<const typename Entries::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) {
    entries.push_back(&entry);
  }
  if constexpr (!requires { map.key_comp(); }) {
    std::sort(entries.begin(), entries.end(),
              [](const auto* one, const auto* other) { return one->first < other->first; });
  }
  return entries;
}

}  // namespace weir::image
