#include "telemetry/formats.hpp"

#include <fmt/format.h>

#include "telemetry/parsing.hpp"

namespace weir::telemetry {

Parsed parse(std::string_view bytes, TelemetryFormat format, const Wanted& wanted) {
  if (bytes.size() > message_bytes) {
    return {.faults = 1,
            .first_fault = fmt::format("larger than the limit of {} bytes", message_bytes)};
  }
  Harvest harvest{wanted};
  switch (format) {
    case TelemetryFormat::otlp_proto:
      harvest.attempt(0, [&] { read_otlp_proto(bytes, harvest); });
      break;
    case TelemetryFormat::otlp_json:
      each_json_value(bytes, harvest, read_otlp_json);
      break;
    case TelemetryFormat::influx:
      each_line(bytes, harvest, read_influx_line);
      break;
    case TelemetryFormat::telegraf_json:
      each_json_value(bytes, harvest, read_telegraf_json);
      break;
    case TelemetryFormat::prometheus_json:
      each_json_value(bytes, harvest, read_prometheus_json);
      break;
    case TelemetryFormat::gnmic:
      each_json_value(bytes, harvest, read_gnmic);
      break;
    case TelemetryFormat::prometheus:
      each_line(bytes, harvest, read_prometheus_line);
      break;
  }
  return harvest.take();
}

std::optional<TelemetryFormat> likely_format(std::string_view bytes) {
  std::optional<TelemetryFormat> best;
  std::size_t most = 0;
  for (std::size_t index = 0; index < telemetry_formats.size(); ++index) {
    const auto format = static_cast<TelemetryFormat>(index);
    const Parsed parsed = parse(bytes, format, [](std::string_view) { return false; });
    if (parsed.values > most && parsed.values >= parsed.faults) {
      best = format;
      most = parsed.values;
    }
  }
  return best;
}

std::string_view name_of(TelemetryFormat format) {
  return telemetry_formats.at(static_cast<std::size_t>(format));
}

}  // namespace weir::telemetry
