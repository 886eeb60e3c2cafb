// `weir submit`: jobs from flags or from a file, to a running Weir.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/remote_options.hpp"

namespace weir {

/// The maps are by flag, without its dashes. With '_' for '-', that is the name in a `submit`.
struct SubmitOptions {
  RemoteOptions remote;
  std::optional<std::string> subject;  // A job's name, or a file's.
  std::optional<std::string> file;
  std::map<std::string, std::optional<std::string>> fields;
  std::map<std::string, std::optional<std::string>> resources;
  std::map<std::string, bool> switches;
  std::map<std::string, std::vector<std::string>> pairs;  // Each is KEY=VALUE.
  std::vector<std::string> models;
  std::vector<std::string> after;
  bool replace = false;
  bool wait = false;
  bool dry_run = false;
};

int submit(const SubmitOptions& given);

}  // namespace weir
