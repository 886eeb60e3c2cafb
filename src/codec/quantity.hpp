// Kubernetes quantities, read and written in integers alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codec/field.hpp"
#include "core/model/units.hpp"

namespace weir {

// As in Kubernetes, what is finer than the result's unit is rounded up. These throw BadField.
Milli parse_milli(std::string_view text, const Field& field);
Bytes parse_bytes(std::string_view text, const Field& field);
BitsPerSecond parse_rate(std::string_view text, const Field& field);

// Exact, unlike `to_text`: "500m", "1536Mi", "19500M".
std::string quantity_text(Milli amount);
std::string quantity_text(Bytes size);
std::string quantity_text(BitsPerSecond rate);
/// "0.5", "2".
std::string decimal_text(Milli amount);

}  // namespace weir
