#include "core/cluster/own_load.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

#include "core/model/lookup.hpp"

namespace weir {
namespace {

constexpr double low_use = 0.5;
constexpr double high_use = 0.9;

}  // namespace

void OwnLoad::follow(const Booking& booking, const Context& context) {
  Flow& flow = flows_[booking.id];
  if (booking.confirmed && !std::exchange(flow.confirmed, true)) {
    count_host(booking, 1, context);
    if (!flow.reported) {
      count(booking, booking.resources().bandwidth, context.now.wall, context);
    }
  }
  if (const BitsPerSecond more = booking.copy - std::exchange(flow.copy, booking.copy)) {
    for (const LinkKey& link : booking.links) {
      links_[link].add(context.now.wall, more, context.policy->channel.stale_after);
    }
  }
}

void OwnLoad::free(const Booking& booking, const Context& context) {
  Flow* flow = lookup(flows_, booking.id);
  if (flow == nullptr) {
    return;
  }
  if (flow->confirmed) {
    count_host(booking, -1, context);
  }
  hosts_[booking.node].reported_flows -= flow->reported ? 1 : 0;
  flow->counted += flow->copy;
  count(booking, {}, context.now.wall, context);
  flows_.erase(booking.id);
}

bool OwnLoad::climbs(Flow& flow, double use, WallTime at, Duration cycle) {
  flow.has_sent |= use > 0;  // Starting up is no burst.
  if (use <= low_use && flow.has_sent) {
    flow.last_low = at;
  }
  return use >= high_use && flow.last_low && at - *flow.last_low <= 2 * cycle;
}

std::vector<BookingId> OwnLoad::report(const ClusterLedger& ledger, const NodeAccount& node,
                                       const Sample& sample, WallTime at, const Context& context) {
  std::vector<BookingId> climbing;
  Host& host = hosts_[node.id];
  if (sample.tasks.empty() && host.reported_flows == 0) {
    return climbing;
  }
  using TaskName = std::tuple<std::string_view, std::string_view, std::int32_t>;
  std::map<TaskName, BitsPerSecond> rates;
  for (const TaskSample& task : sample.tasks) {
    if (task.used) {
      rates[{task.job.name, task.job.run, task.task}] = *task.used;
    }
  }

  for (const BookingId id : node.bookings) {
    const Booking& booking = ledger.booking(id);
    const BitsPerSecond booked = booking.resources().bandwidth;
    if (!booked) {
      continue;
    }
    // One report is one flow, even where two attempts of the task are booked on the node.
    const JobKey& job = booking.job->key;
    auto rate = rates.extract({job.name, job.run, booking.attempt.task});
    if (!rate) {
      rate = rates.extract({job.name, "", booking.attempt.task});
    }
    Flow& flow = flows_[id];
    if (rate && at >= flow.reported.value_or(at)) {
      host.reported_flows += flow.reported ? 0 : 1;
      flow.reported = at;
      if (climbs(flow, rate.mapped().real() / booked.real(), at, context.policy->channel.cycle)) {
        climbing.push_back(id);
      }
      count(booking, std::min(rate.mapped(), booked + booking.burst_room), at, context);
    } else if (flow.reported && at - *flow.reported > context.policy->channel.window) {
      --host.reported_flows;
      flow.reported.reset();
      count(booking, booking.confirmed ? booked : BitsPerSecond{}, at, context);
    }
  }
  return climbing;
}

void OwnLoad::count_host(const Booking& booking, std::int32_t sign, const Context& context) {
  const Duration memory = context.policy->channel.stale_after;
  Host& host = hosts_[booking.node];
  host.cpu.add(context.now.wall, booking.resources().host.cpu * sign, memory);
  host.memory.add(context.now.wall, booking.resources().host.memory * sign, memory);
}

void OwnLoad::count(const Booking& booking, BitsPerSecond rate, WallTime at,
                    const Context& context) {
  Flow& flow = flows_[booking.id];
  flow.since = std::max(flow.since, at);
  const BitsPerSecond change = rate - std::exchange(flow.counted, rate);
  for (const LinkKey& link : booking.links) {
    links_[link].add(flow.since, change, context.policy->channel.stale_after);
  }
}

BitsPerSecond OwnLoad::traffic(const LinkKey& link, WallTime at) const {
  const auto* use = lookup(links_, link);
  return use != nullptr ? use->at(at) : BitsPerSecond{};
}

BitsPerSecond OwnLoad::traffic(const Booking& booking) const {
  const Flow* flow = lookup(flows_, booking.id);
  return flow != nullptr ? flow->counted : BitsPerSecond{};
}

HostUse OwnLoad::host(NodeId node, WallTime at) const {
  const Host* use = lookup(hosts_, node);
  return use != nullptr ? HostUse{use->cpu.at(at), use->memory.at(at)} : HostUse{};
}

}  // namespace weir
