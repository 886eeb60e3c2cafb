// A study's results, for people and for programs.
#pragma once

#include <span>
#include <string>
#include "sim/lending/world.hpp"

namespace weir::lending {

std::string study_json(const Study& study, std::uint64_t seed, std::span<const Result> results);
std::string study_text(const Study& study, std::uint64_t seed, std::span<const Result> results);

}  // namespace weir::lending
