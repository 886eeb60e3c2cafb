// A YAML file of jobs, each with the fields of a `submit`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace weir {

inline constexpr std::size_t jobs_per_file = 10'000;

/// Returns a valid `submit` event in JSON for each job. The file holds one job or a list of them,
/// and each may stand under `submit`, as in an event. Throws InputError, with a line for each
/// fault.
std::vector<std::string> load_jobs(const std::filesystem::path& file);

}  // namespace weir
