// What the readers of the formats share. They refuse by throwing BadField.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "codec/field.hpp"
#include "telemetry/point.hpp"

namespace weir::telemetry {

class Harvest {
 public:
  explicit Harvest(const Wanted& wanted) : wanted_(wanted) {}

  bool wants(std::string_view name);
  void add(Point point);
  /// Notes what `read` refuses, as a fault of the line; 0 stands for the whole message.
  void attempt(std::size_t line, const std::function<void()>& read);
  /// Whether so much has been refused that the rest is not worth reading.
  [[nodiscard]] bool hopeless() const;
  Parsed take() { return std::move(parsed_); }

 private:
  const Wanted& wanted_;
  Parsed parsed_;
};

using Reader = void (*)(std::string_view text, Harvest& harvest);

/// Leaves out empty lines and comments.
void each_line(std::string_view text, Harvest& harvest, Reader read);
/// Of values that follow one another, each on one line or on many.
void each_json_value(std::string_view text, Harvest& harvest, Reader read);

void read_prometheus_line(std::string_view line, Harvest& harvest);
void read_influx_line(std::string_view line, Harvest& harvest);
void read_telegraf_json(std::string_view text, Harvest& harvest);
void read_prometheus_json(std::string_view text, Harvest& harvest);
void read_gnmic(std::string_view text, Harvest& harvest);
void read_otlp_json(std::string_view text, Harvest& harvest);
void read_otlp_proto(std::string_view bytes, Harvest& harvest);

void add_tag(Tags& tags, std::string key, std::string value);
/// NaN and the infinities too.
std::optional<double> number_of(std::string_view text);
/// A number, or 1 and 0 for words such as "true" and "DOWN". NaN for any other text.
double value_of(std::string_view text);
/// Since 1970, in seconds or in thousandths, millionths or billionths of one: its size tells
/// which. None for 0.
std::optional<WallTime> time_of(std::string_view digits);
/// The name of a field of one of Telegraf's metrics: "net_bytes_recv", or what it has scraped.
std::string telegraf_name(std::string_view measurement, std::string_view field);

}  // namespace weir::telemetry
