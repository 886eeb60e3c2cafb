#include "cli/names.hpp"

#include "cli/remote.hpp"

namespace weir {

std::vector<std::string> names_to_complete(const std::string& kind, const std::string& part) {
  constexpr std::size_t most = 1'000;
  try {
    const Json page =
        Remote{{}, std::chrono::seconds{1}}.list("/v1/" + kind, {{"search", part}}, most);
    std::vector<std::string> names;
    for (const Json& item : page["items"]) {
      names.push_back(item[kind == "jobs" ? "job" : "name"]);
    }
    return names;
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace weir
