// The values of device selectors, and the functions on them.
#pragma once

#include <span>
#include <string_view>

#include "kubernetes/object.hpp"

namespace weir::kubernetes {

// A value is JSON. A quantity or a version is an object with one member that no attribute can be
// named, and whose value sorts as it does. All of these throw Unusable.

Json quantity_value(const Json& typed);
Json version_value(const Json& typed);

/// Negative, zero or positive.
int order_of(const Json& one, const Json& other);

/// A method's receiver is its first argument.
struct CelFunction {
  std::string_view name;
  bool method = false;
  std::size_t arguments = 1;
  Json (*apply)(std::span<const Json>) = nullptr;
};

/// Null for one that Weir does not have.
const CelFunction* find_function(std::string_view name, bool method, std::size_t arguments);

}  // namespace weir::kubernetes
