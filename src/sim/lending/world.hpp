// Runs a study through the engine. It plays the owners, the executors and the provider.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include "sim/lending/variants.hpp"

namespace weir::lending {

/// All but the counts are in hours.
struct Figures {
  double capacity = 0;         // Of GPUs.
  double owner_served = 0;     // Of GPUs.
  double useful = 0;           // Of GPUs, by batch tasks that finished or still ran at the end.
  double wasted = 0;           // Of GPUs, by those that were evicted.
  double owned_time = 0;       // Of nodes with an owner.
  double short_time = 0;       // Of those, while the owner had less than it wanted.
  double carbon = 0;           // Kilograms, of batch work.
  double spent = 0;            // On rented nodes.
  std::int64_t evictions = 0;  // Of tasks.
  std::int64_t refusals = 0;
  std::int64_t rentals = 0;
  Figures& operator+=(const Figures& other);
};

struct Result {
  std::string_view variant;
  std::map<std::string, Figures> clusters;
  std::int64_t finished = 0;
  std::int64_t late = 0;  // Finished after their deadlines, or not finished by them.
};

Result run_study(const Study& study, const Variant& variant, std::uint64_t seed);

}  // namespace weir::lending
