// Turns a `submit` into a job that meets every invariant of the model.
#pragma once

#include <memory>

#include "codec/field.hpp"
#include "core/model/job.hpp"
#include "weir/v1/events.pb.h"

namespace weir {

/// Throws BadField.
std::shared_ptr<const JobSpec> read_job(const v1::Submit& in, const Field& field);

}  // namespace weir
