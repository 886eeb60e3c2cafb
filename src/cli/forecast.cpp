#include "cli/forecast.hpp"

#include <fmt/format.h>
#include <chrono>
#include <map>
#include "codec/config.hpp"
#include "codec/setting_syntax.hpp"
#include "connectors/file/input_file.hpp"
#include "connectors/file/output.hpp"
#include "core/forecast/forecaster.hpp"
#include "debug/csv.hpp"
#include "sim/series_table.hpp"

namespace weir {
namespace {

constexpr std::size_t max_forecast_bytes = std::size_t{256} * 1024 * 1024;

Duration horizon_of(const ForecastOptions& options) {
  try {
    return duration_within(std::chrono::seconds{1}, std::chrono::days{7}).parse(options.horizon);
  } catch (const BadField& bad) {
    throw InputError(fmt::format("--horizon: {}", bad.what()));
  }
}

/// What was expected after each reading.
std::map<double, Forecast> forecast_each(const SeriesReadings& readings, Duration horizon) {
  Forecaster forecaster(horizon);
  std::map<double, Forecast> made;
  for (const auto& [seconds, value] : readings) {
    forecaster.observe(
        WallTime{std::chrono::round<Duration>(std::chrono::duration<double>{seconds})}, value);
    made.emplace_hint(made.end(), seconds, forecaster.forecast());
  }
  return made;
}

}  // namespace

int forecast(const ForecastOptions& options) {
  const Duration horizon = horizon_of(options);
  InputFile file(options.file);
  const std::string text = file.read_all(max_forecast_bytes);
  std::map<std::string, SeriesReadings, std::less<>> readings;
  for (SeriesTable table(file.name(), text, -SeriesTable::highest_value); table.next_row();) {
    static_cast<void>(table.time());  // Also a row with no value has to have one.
    table.add_to(readings[std::string{table.series()}]);
  }
  std::map<std::string, std::map<double, Forecast>, std::less<>> forecasts;
  while (!readings.empty()) {
    const auto series = readings.extract(readings.begin());
    forecasts[series.key()] = forecast_each(series.mapped(), horizon);
  }

  write_line("series,timestamp_s,forecast,upper");
  for (SeriesTable table(file.name(), text); table.next_row();) {
    const auto& made = forecasts.find(table.series())->second;
    const auto later = made.upper_bound(table.time());
    const std::string figures =
        later == made.begin()
            ? ","
            : fmt::format("{},{}", std::prev(later)->second.value, std::prev(later)->second.upper);
    write_line(fmt::format("{},{},{}", debug::csv_cell(table.series()), table.text("timestamp_s"),
                           figures));
  }
  flush_output();
  return 0;
}

}  // namespace weir
