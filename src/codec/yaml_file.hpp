// Reads one YAML document within fixed bounds. No error quotes the file, which may hold secrets.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace weir {

inline constexpr std::size_t yaml_file_bytes = std::size_t{1024} * 1024;
inline constexpr int yaml_file_aliases = 64;

/// Throws InputError.
YAML::Node load_yaml(const std::filesystem::path& file);

/// "file:line", given the line from 0 as yaml-cpp counts it.
std::string place_in(const std::filesystem::path& file, int line);

}  // namespace weir
