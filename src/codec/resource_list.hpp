// The `resources` of a node or a task: names with quantities.
#pragma once

#include <map>
#include <string>

#include "codec/field.hpp"
#include "core/model/amounts.hpp"
#include "core/model/resources.hpp"

namespace weir {

/// Sorted, so that of several faults every process reports the same one.
using ResourceList = std::map<std::string, std::string>;

// These throw BadField.
HostResources read_node_resources(const ResourceList& list, const Field& field);
Resources read_task_resources(const ResourceList& list, const Field& field);
/// Any quantity of one resource, in the units of Amounts.
Sum parse_amount(std::string_view resource, std::string_view text, const Field& field);

/// Not rounded, unlike `amount_text`.
std::string exact_amount_text(std::string_view resource, Sum amount);

/// Canonical quantities, cards as decimals, and no zeros.
ResourceList list_resources(const Resources& resources);

}  // namespace weir
