// The commands that send one small event: `cancel`, `drain`, `undrain` and `migration`.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <vector>

#include "cli/remote_options.hpp"

namespace weir {

struct CancelOptions {
  RemoteOptions remote;
  std::vector<std::string> jobs;
  std::optional<std::string> run;
};

struct DrainOptions {
  RemoteOptions remote;
  std::string node;
  std::string card;
  bool undo = false;
  bool wait = false;
};

struct MigrationOptions {
  RemoteOptions remote;
  std::string action;  // "pause" or "resume".
};

int cancel(const CancelOptions& options);
int drain(const DrainOptions& options);
int control_migration(const MigrationOptions& options);

class Remote;

/// Prints the headline, and what was decided at once; or the receipt, as one line of JSON.
void send_event(Remote& remote, const nlohmann::ordered_json& event, const std::string& headline,
                bool as_json);

}  // namespace weir
