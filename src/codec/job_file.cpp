#include "codec/job_file.hpp"

#include "codec/yaml_event.hpp"
#include "codec/yaml_file.hpp"

namespace weir {

std::vector<std::string> load_jobs(const std::filesystem::path& file) {
  ConfigWalk walk{file, ""};
  const YAML::Node root = load_yaml(file);
  const ConfigEntry whole{.line = root.Mark().line, .value = root};
  const std::vector<ConfigEntry> items =
      root.IsSequence() ? walk.items_of(whole, jobs_per_file, "") : std::vector{whole};
  if (root.IsNull() || (root.IsSequence() && root.size() == 0)) {
    walk.note(0, "", "holds no job; the least is the line 'job: NAME'");
    walk.finish();
  }
  std::vector<std::string> events;
  for (const ConfigEntry& item : items) {
    const YAML::Node& value = item.value;
    const bool wrapped = value.IsMap() && value.size() == 1 && value["submit"];
    events.push_back(
        read_yaml_submit({.line = item.line, .value = wrapped ? value["submit"] : value}, walk));
  }
  walk.finish();
  return events;
}

}  // namespace weir
