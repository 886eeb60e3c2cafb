// The nodes for an instance list, which has none of its own.
#pragma once

#include <string>
#include <string_view>

#include "core/model/amounts.hpp"
#include "sim/sharing/instances.hpp"
#include "sim/trace.hpp"

namespace weir::sharing {

/// Nodes with GPUs for the instances that want one, and nodes without for the rest. Of each kind
/// there are the fewest whose sum covers its instances' peak demand for every resource. Throws
/// InputError, naming `file`, if those are too many.
TraceNodes derive_fleet(const std::string& file, const InstanceList& list);

/// A node list of the 2023 trace's form, with the optional columns `nics` and `disk_gib`. Throws
/// InputError.
TraceNodes read_fleet(const std::string& file, std::string_view text);

/// What keeps an instance without a GPU off the nodes that have some.
Labels cpu_node_labels();

Amounts capacity_of(const TraceNodes& nodes);

}  // namespace weir::sharing
