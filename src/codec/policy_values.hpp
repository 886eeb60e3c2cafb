// Values that the leases, the rules and the overflow groups of a configuration have in common.
#pragma once

#include <set>
#include <string>
#include <vector>
#include "codec/config_walk.hpp"
#include "codec/setting_syntax.hpp"
#include "core/model/amounts.hpp"
#include "core/model/constraints.hpp"

namespace weir {

template <typename Member, typename Value>
ConfigKey key_for(std::string_view name, Member& member, const Syntax<Value>& syntax,
                  bool required = false) {
  return {name,
          [&member, syntax](const ConfigEntry& entry) {
            member = syntax.parse(single_value(entry.value));
          },
          required};
}

inline constexpr double most_watts = 100'000;

/// From 0 to `most`.
Syntax<double> number_up_to(double most);
/// From 0 to 100, with or without its sign.
Syntax<double> any_percent();

// Faults are noted in `walk`.
Labels labels_in(const ConfigEntry& map, ConfigWalk& walk);
Units units_in(const ConfigEntry& map, ConfigWalk& walk);
/// Calls `take(resource, text)`, which may throw BadField.
void each_resource_in(const ConfigEntry& map, ConfigWalk& walk,
                      const std::function<void(const std::string&, const std::string&)>& take);
/// One name or a list of them, sorted. Throws BadField, also for an empty list.
std::vector<std::string> names_in(const ConfigEntry& entry);

/// Reads each item of a list of such things. Its faults carry its name, or else its cluster.
void each_named(const ConfigEntry& list, ConfigWalk& walk, std::size_t most, std::string_view noun,
                const std::function<void(const ConfigEntry&)>& read);

}  // namespace weir
