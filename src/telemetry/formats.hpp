// Reads a collector's message into points.
#pragma once

#include <optional>
#include <string_view>

#include "codec/telemetry_settings.hpp"
#include "telemetry/point.hpp"

namespace weir::telemetry {

/// Never throws on bad input. A bad line, or a bad one of several JSON values, spoils only itself.
Parsed parse(std::string_view bytes, TelemetryFormat format, const Wanted& wanted);

/// The format in which the bytes read best, if they hold a value in any. It is for advice: a
/// Protobuf message can look like the start of JSON, so a source's format is always configured.
std::optional<TelemetryFormat> likely_format(std::string_view bytes);

std::string_view name_of(TelemetryFormat format);

}  // namespace weir::telemetry
