// The files that are built into the program. scripts/embed writes the definition.
#pragma once

#include <span>
#include <string_view>

namespace weir::http {

struct Asset {
  std::string_view name;  // With no folder.
  std::string_view bytes;
};

std::span<const Asset> assets();

}  // namespace weir::http
