// A scenario of whole clusters over days: their owners, their carbon, and batch work.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>
#include "core/model/job.hpp"
#include "core/model/policy.hpp"

namespace weir::lending {

/// Each value holds until the next, and the whole repeats.
struct Course {
  std::vector<std::pair<Duration, double>> steps{{Duration{}, 0}};  // The first is at 0.
  Duration period = Duration::max();

  [[nodiscard]] double at(Duration time) const;
  [[nodiscard]] Duration next_change(Duration time) const;
};

struct Site {
  std::string name;
  Labels labels;
  std::int64_t nodes = 1;
  std::int64_t gpus = 8;         // On each.
  std::vector<Course> owners;    // The GPUs that the owner wants of each node. Empty for no owner.
  std::optional<Course> carbon;  // Grams of CO2 for a kilowatt-hour.
};

struct Work {
  std::string name;
  JobSpec job;  // But for its key, its duration and its deadline.
  Duration shortest{};
  Duration longest{};
  std::optional<Duration> deadline;  // From its submission.
  std::int64_t backlog = 0;          // So many always wait.
  std::optional<Duration> every;
  std::int64_t burst = 1;  // Jobs that arrive each time.
};

struct Study {
  std::string name;
  std::string description;
  Duration duration{};
  Duration interval{};  // Between an owner's samples.
  Policy policy;
  std::vector<Site> sites;
  std::vector<Work> work;
};

/// Whether the scenario is of this kind, and not one of links and traffic. Throws InputError.
bool is_study(const std::filesystem::path& file);
/// Series are looked for in `folder`. Throws InputError.
Study load_study(const std::filesystem::path& file, const std::filesystem::path& folder,
                 std::optional<Duration> duration);

}  // namespace weir::lending
