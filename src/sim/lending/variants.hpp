// Weir as a study configures it, and the baselines that it is set beside.
#pragma once

#include <string_view>
#include <vector>
#include "sim/lending/study.hpp"

namespace weir::lending {

enum class Sight : std::uint8_t {
  present,
  none,    // No samples are sent.
  perfect  // Each shows the highest use of the coming quarter of an hour.
};

struct Variant {
  std::string_view name;
  Policy policy;
  Sight sight = Sight::present;
};

/// Weir comes first, and then a baseline for each thing that the study's policy turns on.
std::vector<Variant> variants_of(const Study& study);

}  // namespace weir::lending
