#include "core/cluster/own_load.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

#include "core/model/lookup.hpp"

namespace weir {

void OwnLoad::confirm(const Booking& booking, const Context& context) {
  count_host(booking, 1, context);
  if (booking.resources().bandwidth && !flows_[booking.id].reported) {
    count(booking, booking.resources().bandwidth, context.now.wall, context);
  }
}

void OwnLoad::free(const Booking& booking, const Context& context) {
  if (booking.confirmed) {
    count_host(booking, -1, context);
  }
  if (const Flow* flow = lookup(flows_, booking.id)) {
    hosts_[booking.node].reported_flows -= flow->reported ? 1 : 0;
    count(booking, {}, context.now.wall, context);
    flows_.erase(booking.id);
  }
}

void OwnLoad::report(const ClusterLedger& ledger, const NodeAccount& node, const Sample& sample,
                     WallTime at, const Context& context) {
  Host& host = hosts_[node.id];
  if (sample.tasks.empty() && host.reported_flows == 0) {
    return;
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
      count(booking, std::min(rate.mapped(), booked), at, context);
    } else if (flow.reported && at - *flow.reported > context.policy->channel.window) {
      --host.reported_flows;
      flow.reported.reset();
      count(booking, booking.confirmed ? booked : BitsPerSecond{}, at, context);
    }
  }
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

HostUse OwnLoad::host(NodeId node, WallTime at) const {
  const Host* use = lookup(hosts_, node);
  return use != nullptr ? HostUse{use->cpu.at(at), use->memory.at(at)} : HostUse{};
}

}  // namespace weir
