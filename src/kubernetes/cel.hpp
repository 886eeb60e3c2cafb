// The part of the Common Expression Language that Weir evaluates in device selectors.
#pragma once

#include <functional>
#include <string>

#include "kubernetes/object.hpp"

namespace weir::kubernetes {

/// Is given `device`, with its `driver`, its `attributes` and its `capacity`. Throws Unusable, as
/// for an attribute that the device lacks.
using Selector = std::function<bool(const Json& device)>;

/// Throws Unusable, which names what Weir cannot evaluate.
Selector compile_selector(const std::string& expression);

}  // namespace weir::kubernetes
