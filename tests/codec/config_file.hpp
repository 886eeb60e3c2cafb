// A configuration file that a test writes and loads.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <tuple>

#include "codec/config.hpp"

namespace weir {

class ConfigFile {
 public:
  ConfigFile() = default;
  ConfigFile(const ConfigFile&) = delete;
  ConfigFile& operator=(const ConfigFile&) = delete;
  ~ConfigFile() { unlink(path_.c_str()); }

  [[nodiscard]] Config load(const std::string& yaml) const {
    std::ofstream{path_, std::ios::binary} << yaml;
    return load_config(path_);
  }

  /// With "FILE" for the file's path. Empty if the file loads.
  [[nodiscard]] std::string fault(const std::string& yaml) const {
    try {
      std::ignore = load(yaml);
      return "";
    } catch (const InputError& error) {
      std::string text = error.what();
      for (std::size_t at = 0; (at = text.find(path_, at)) != std::string::npos;) {
        text.replace(at, path_.size(), "FILE");
      }
      return text;
    }
  }

 private:
  std::string path_ =
      std::filesystem::temp_directory_path() / fmt::format("weir-config-{}.yaml", getpid());
};

}  // namespace weir
