// Validates a sample. Nearly all records are samples, so this allocates only for its result.
#pragma once

#include "codec/field.hpp"
#include "core/model/event.hpp"

namespace weir {

namespace v1 {
class Sample;
}

/// Throws BadField.
Sample read_sample(const v1::Sample& in, const Field& field);

}  // namespace weir
