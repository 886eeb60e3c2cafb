// Validates a sample. Nearly all records are samples, so this allocates only for its result.
#pragma once

#include <string_view>

#include "codec/field.hpp"
#include "core/model/event.hpp"

namespace weir {

namespace v1 {
class Sample;
}

/// Throws BadField.
Sample read_sample(const v1::Sample& in, const Field& field);

/// A short cut for a Protobuf record that is a valid sample, with its fields in the order of their
/// numbers, as every common library writes them. Returns false for any other record, and leaves
/// `event` of no use.
bool read_plain_sample(std::string_view record, Event& event);

}  // namespace weir
