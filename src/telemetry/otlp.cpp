// OpenTelemetry's metrics, in Protobuf and in JSON.
#include <cmath>

#include "codec/record.hpp"
#include "core/model/limits.hpp"
#include "otlp.pb.h"
#include "telemetry/parsing.hpp"

namespace weir::telemetry {
namespace {

Tags tags_of(const google::protobuf::RepeatedPtrField<otlp::Attribute>& attributes) {
  Tags tags;
  for (const otlp::Attribute& attribute : attributes) {
    const otlp::Attribute::Value& value = attribute.value();
    add_tag(tags, attribute.key(),
            value.has_int_value() ? std::to_string(value.int_value()) : value.string_value());
  }
  return tags;
}

std::optional<WallTime> otlp_time(std::uint64_t nanoseconds) {
  constexpr std::uint64_t per_microsecond = 1000;
  return nanoseconds > 0 ? std::optional{WallTime{Duration{nanoseconds / per_microsecond}}}
                         : std::nullopt;
}

double otlp_value(const otlp::DataPoint& point) {
  if ((point.flags() & 1U) != 0 || point.value_case() == otlp::DataPoint::VALUE_NOT_SET) {
    return NAN;
  }
  return point.has_as_int() ? static_cast<double>(point.as_int()) : point.as_double();
}

void read_metric(const otlp::Metric& metric, const std::shared_ptr<const Tags>& resource,
                 Harvest& harvest) {
  const otlp::Numbers& numbers = metric.has_sum() ? metric.sum() : metric.gauge();
  const std::string name = metric.name().substr(0, limits::name_bytes + 1);
  for (const otlp::DataPoint& point : numbers.data_points()) {
    if (harvest.wants(name)) {
      harvest.add({.name = name,
                   .value = otlp_value(point),
                   .time = otlp_time(point.time_unix_nano()),
                   .start = otlp_time(point.start_time_unix_nano()),
                   .delta = numbers.aggregation_temporality() ==
                            otlp::Numbers::AGGREGATION_TEMPORALITY_DELTA,
                   .own = tags_of(point.attributes()),
                   .common = resource});
    }
  }
}

void read_batch(const otlp::Batch& batch, Harvest& harvest) {
  if (batch.resource_metrics().empty()) {
    Field{}.refuse("it has no 'resourceMetrics', so it is no batch of OTLP metrics");
  }
  for (const otlp::ResourceMetrics& group : batch.resource_metrics()) {
    const auto resource = std::make_shared<const Tags>(tags_of(group.resource().attributes()));
    for (const otlp::ScopeMetrics& scope : group.scope_metrics()) {
      for (const otlp::Metric& metric : scope.metrics()) {
        read_metric(metric, resource, harvest);
      }
    }
  }
}

}  // namespace

void read_otlp_proto(std::string_view bytes, Harvest& harvest) {
  otlp::Batch batch;
  if (!parse_protobuf(bytes, batch)) {
    Field{}.refuse("not OTLP metrics in Protobuf: it is cut short, or of another schema");
  }
  read_batch(batch, harvest);
}

void read_otlp_json(std::string_view text, Harvest& harvest) {
  otlp::Batch batch;
  read_later_json(text, batch);
  read_batch(batch, harvest);
}

}  // namespace weir::telemetry
