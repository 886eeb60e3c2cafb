// Reads a time zone from the system's zone data.
#pragma once

#include <string>
#include "core/model/lease.hpp"

namespace weir {

/// By its IANA name, from 1970 to 2100. Throws BadField.
ZoneTable zone_named(const std::string& name);

}  // namespace weir
