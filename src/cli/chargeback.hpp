// `weir chargeback`: the resource-hours of each pool over a stretch of a journal.
#pragma once

#include <optional>
#include <string>

#include "cli/journal_options.hpp"

namespace weir {

struct ChargebackOptions {
  std::optional<std::string> config;
  JournalOptions source;
  std::string format = "table";  // Or "csv", or "json".
  bool json = false;
};

int charge_back(const ChargebackOptions& options);

}  // namespace weir
