#include "core/channel/capacity.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weir {

double delay_slack(Duration delay, std::optional<Duration> tolerated) {
  if (!tolerated) {
    return 1;
  }
  return std::max(0.0, 1.0 - std::chrono::duration<double>(delay) / *tolerated);
}

BitsPerSecond effective_capacity(BitsPerSecond rate, double loss, double slack, double overhead) {
  return {std::llround(rate.real() * (1.0 - loss) * slack * (1.0 - overhead))};
}

PathCondition assess_path(std::span<const LinkState> links, const Hops& hops, const Load& load,
                          double overhead) {
  const auto worst = [&](auto badness) {
    return std::ranges::max(hops, {}, [&](std::uint16_t hop) { return badness(links[hop]); });
  };
  PathCondition path{
      .status_link = worst([](const LinkState& link) { return link.status; }),
      .slowest_link = worst([](const LinkState& link) { return link.reading.delay; }),
      .lossiest_link = worst([](const LinkState& link) { return link.reading.loss; }),
      .narrowest_link = worst([](const LinkState& link) { return -link.rate.count; }),
  };
  path.status = links[path.status_link].status;
  if (path.status == LinkStatus::unregistered) {
    return path;
  }
  path.ceiling = effective_capacity(links[path.narrowest_link].rate, 0, 1, overhead);

  Duration base_delay{};
  for (const std::uint16_t hop : hops) {
    const LinkReading& reading = links[hop].reading;
    path.delay += reading.delay;
    base_delay += reading.base_delay;
    path.foreseen |= reading.foreseen;
    path.loss += (1.0 - path.loss) * reading.loss;
  }

  const double slack = delay_slack(base_delay, load.max_delay);
  for (const std::uint16_t hop : hops) {
    const LinkState& link = links[hop];
    const BitsPerSecond capacity =
        effective_capacity(link.rate, path.loss, std::min(slack, link.tenant_slack), overhead);
    const BitsPerSecond headroom =
        capacity - link.booked - link.spare - link.reading.foreign - link.reading.rise;
    if (hop == hops.front() || headroom < path.headroom) {
      path.capacity = capacity;
      path.headroom = headroom;
      path.tightest_link = hop;
    }
    const double full = std::min(1.0, 1.0 - (headroom - load.bandwidth).real() / link.rate.real());
    path.pressure += full * full;
  }
  return path;
}

std::string_view to_text(LinkStatus status) {
  constexpr auto names = std::to_array<std::string_view>({"up", "stale", "down", "unregistered"});
  return names.at(static_cast<std::size_t>(status));
}

}  // namespace weir
