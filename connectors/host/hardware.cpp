#include "connectors/host/hardware.hpp"

#include <net/if.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstdlib>

#include "codec/text.hpp"
#include "connectors/host/system.hpp"
#include "core/model/limits.hpp"

namespace weir::host {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at{folder, error}; at != fs::end(at); at.increment(error)) {
    names.push_back(at->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

/// Empty where there is no such link.
std::string target_of(const fs::path& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored).filename();
}

std::vector<agent::LinkConfig> physical_links(const fs::path& interfaces) {
  std::vector<agent::LinkConfig> links;
  for (const std::string& name : names_in(interfaces)) {
    const fs::path device = interfaces / name / "device";
    if (!target_of(device).empty() && target_of(device / "physfn").empty() && is_printable(name) &&
        links.size() < limits::cards_per_node / 2) {
      links.push_back({.name = name, .interface = name});
    }
  }
  return links;
}

}  // namespace

std::optional<std::int32_t> numa_of(const fs::path& device) {
  const std::int64_t node = read_number(device / "numa_node").value_or(-1);
  return node >= 0 ? std::optional{static_cast<std::int32_t>(node)} : std::nullopt;
}

agent::Inventory discover(const agent::AgentConfig& config, std::vector<std::string>& unknown) {
  constexpr std::int64_t megabit = 1'000'000;
  agent::Inventory found{.cpu = whole_card * sysconf(_SC_NPROCESSORS_ONLN),
                         .memory = {get_phys_pages() * sysconf(_SC_PAGESIZE)}};
  found.numa_nodes = static_cast<int>(
      std::ranges::count_if(names_in(config.sysfs / "devices/system/node"),
                            [](const std::string& name) { return name.starts_with("node"); }));

  const fs::path interfaces = config.sysfs / "class/net";
  for (const agent::LinkConfig& link : config.links ? *config.links : physical_links(interfaces)) {
    const fs::path device = interfaces / link.interface / "device";
    // A link that is down, and many a virtual one, has a speed of -1 or none.
    const BitsPerSecond rate = link.rate.value_or(
        BitsPerSecond{read_number(interfaces / link.interface / "speed").value_or(0) * megabit});
    if (rate.count <= 0) {
      unknown.push_back(link.interface);
      continue;
    }
    found.nics.push_back(
        {link, rate, target_of(device / "driver"), numa_of(device),
         link.virtual_functions ? read_number(device / "sriov_numvfs").value_or(0) : 0});
  }
  return found;
}

std::vector<agent::VirtualFunction> idle_functions(const fs::path& sysfs,
                                                   const std::string& interface) {
  constexpr int hexadecimal = 16;
  const fs::path device = sysfs / "class/net" / interface / "device";
  std::vector<agent::VirtualFunction> idle;
  const std::int64_t count = read_number(device / "sriov_numvfs").value_or(0);
  for (int index = 0; index < count; ++index) {
    const fs::path function = device / ("virtfn" + std::to_string(index));
    for (const std::string& name : names_in(function / "net")) {
      const std::string flags = read_text(function / "net" / name / "flags").value_or("1");
      if ((std::strtoul(flags.c_str(), nullptr, hexadecimal) & IFF_UP) == 0) {
        idle.push_back({interface, index, target_of(function), name});
      }
      break;
    }
  }
  return idle;
}

}  // namespace weir::host
