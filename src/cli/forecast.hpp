// `weir forecast`: the scheduler's forecaster, on the series of a CSV file.
#pragma once

#include <string>

namespace weir {

struct ForecastOptions {
  std::string file;
  std::string horizon = "15m";
};

int forecast(const ForecastOptions& options);

}  // namespace weir
