#include "agent/measure.hpp"

#include <algorithm>
#include <cmath>

#include "core/channel/drops.hpp"
#include "core/model/lookup.hpp"

namespace weir::agent {
namespace {

/// None across a reset.
std::optional<Traffic> since(const Traffic& before, const Traffic& after) {
  if (after.bytes < before.bytes || after.packets < before.packets || after.drops < before.drops) {
    return std::nullopt;
  }
  return Traffic{after.bytes - before.bytes, after.packets - before.packets,
                 after.drops - before.drops};
}

LinkSample measure_link(const Nic& nic, const LinkCounters* before, const LinkCounters* after,
                        double seconds) {
  LinkSample link{.name = nic.link.name, .healthy = after != nullptr && after->up};
  if (after == nullptr || before == nullptr || before->index != after->index) {
    return link;
  }
  link.queue = Bytes{static_cast<std::int64_t>(after->backlog)};
  const std::optional<Traffic> in = since(before->received, after->received);
  const std::optional<Traffic> out = since(before->sent, after->sent);
  if (!in || !out) {
    return link;
  }
  const auto rate = [&](const Traffic& traffic) {
    return static_cast<double>(traffic.bytes) * 8 / seconds;
  };
  const auto loss = [](const Traffic& traffic, std::uint64_t more) {
    return loss_of(static_cast<double>(traffic.packets), static_cast<double>(traffic.drops + more));
  };
  link.used = BitsPerSecond{std::llround(std::max(rate(*in), rate(*out)))};
  if (before->queue_shape == after->queue_shape && after->queue_drops >= before->queue_drops) {
    // The two counts are of different moments, so a small difference is no loss.
    const std::uint64_t all = after->queue_drops - before->queue_drops;
    const std::uint64_t own = after->limit_drops - before->limit_drops;
    link.loss = std::max(loss(*out, all > 2 * own ? all - own : 0),
                         counts_receive_drops(rate(*in), nic.rate) ? loss(*in, 0) : 0);
  }
  return link;
}

}  // namespace

GpuReading gpu_reading(std::optional<unsigned> utilization, std::optional<unsigned> sent,
                       std::optional<unsigned> received) {
  constexpr unsigned hundred = 100;
  constexpr std::int64_t bits_per_kilobyte = 8000;
  GpuReading reading;
  if (utilization && *utilization <= hundred) {
    reading.utilization = static_cast<double>(*utilization) / hundred;
  }
  if (sent && received) {
    reading.pcie = BitsPerSecond{std::max(*sent, *received) * bits_per_kilobyte};
  }
  return reading;
}

Sample measure_host(const AgentConfig& config, const Inventory& inventory,
                    const HostCounters& before, const HostCounters& after) {
  const double seconds = std::chrono::duration<double>(after.at - before.at).count();
  Sample sample{.node = config.registers ? config.node.name : ""};
  for (const Nic& nic : inventory.nics) {
    if (before.links && after.links && (config.registers || nic.link.shared)) {
      sample.links.push_back(measure_link(nic, lookup(*before.links, nic.link.interface),
                                          lookup(*after.links, nic.link.interface), seconds));
    }
  }
  if (!config.registers) {
    return sample;
  }
  const auto part_of_time = [&](auto counter, double most) -> std::optional<double> {
    if (!(before.*counter) || after.*counter < before.*counter) {
      return std::nullopt;
    }
    return std::min(
        std::chrono::duration<double>(*(after.*counter) - *(before.*counter)).count() / seconds,
        most);
  };
  if (const auto cores = part_of_time(&HostCounters::cpu_busy, inventory.cpu.real() / 1000)) {
    sample.cpu_used = Milli{std::llround(*cores * 1000)};
  }
  sample.memory_used = after.memory_used;
  sample.pressure = {part_of_time(&HostCounters::cpu_stalled, 1),
                     part_of_time(&HostCounters::memory_stalled, 1),
                     part_of_time(&HostCounters::io_stalled, 1)};
  return sample;
}

void measure_gpu(Gpu& gpu, const GpuReading& reading, Sample& sample) {
  CardSample card{gpu.name(), reading.utilization};
  if (reading.lost || gpu.lost) {
    card.healthy = !reading.lost;
  }
  gpu.lost = reading.lost;
  if (card != CardSample{gpu.name()}) {
    sample.cards.push_back(std::move(card));
  }
  if (reading.pcie && gpu.pcie) {
    sample.links.push_back({.name = gpu.link(), .used = reading.pcie});
  }
}

}  // namespace weir::agent
