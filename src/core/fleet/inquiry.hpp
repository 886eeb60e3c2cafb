// Asks a mirror where a task could go, as the engine would have asked at that moment.
#pragma once

#include <string>

#include "core/cluster/survey.hpp"
#include "core/fleet/mirror.hpp"

namespace weir {

/// For the next waiting task of a live job, from `task` on: in one cluster or, with no name, in
/// all. Where the tasks that must start together do not fit a cluster, it is there the first of
/// them that does not.
Survey survey_place(Mirror& mirror, const JobKey& job, const std::string& cluster,
                    std::int32_t task);

/// For a booked task that is in trouble or being drained. Where it is both, the place that it
/// `went_to`, if it did, tells which of the two moved it.
Survey survey_move(Mirror& mirror, const JobKey& job, AttemptId source, const Placement* went_to);

}  // namespace weir
