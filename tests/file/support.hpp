// What the tests of files share.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "tests/runtime/world.hpp"

namespace weir::test {

/// An empty folder, and a clock that never waits.
struct Folder {
  Folder() { std::filesystem::create_directories(path); }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  [[nodiscard]] std::string read(const std::filesystem::path& name) const {
    std::ostringstream text;
    text << std::ifstream{path / name, std::ios::binary}.rdbuf();
    return text.str();
  }

  void write(const std::string& name, std::string_view bytes) const {
    std::ofstream{path / name, std::ios::binary} << bytes;
  }

  void append(const std::string& name, std::string_view bytes) const {
    std::ofstream{path / name, std::ios::binary | std::ios::app} << bytes;
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("weir-file-{}", getpid());
  World clock;
};

}  // namespace weir::test
