#include "sim/scenario/link_queue.hpp"

#include <algorithm>
#include <cmath>

namespace weir::scenario {
namespace {

struct BurstQueue {
  double fill = 0;      // The mean part of the buffer that is taken.
  double overflow = 0;  // Bits a second.
};

/// The steady state of Brownian motion between an empty and a full buffer, whose density falls
/// by the factor exp(-steepness) from the one to the other. Overload is left to the fluid.
BurstQueue burst_queue(const LinkPhysics& link, double offered) {
  const double arriving = std::min(offered, link.rate);
  const double variance = arriving * link.burst;
  if (variance <= 0) {
    return {};
  }
  const double size = link.rate * link.buffer;
  const double steepness = 2 * (link.rate - arriving) * size / variance;
  const double overflow_when_level = offered * link.burst / (2 * size);
  if (steepness < 1e-6) {  // The terms below cancel.
    return {0.5, overflow_when_level};
  }
  const double tail = 1 / std::expm1(steepness);
  return {1 / steepness - tail, overflow_when_level * steepness * tail};
}

}  // namespace

LinkStep LinkQueue::advance(double offered, double length) {
  const double size = physics_.rate * physics_.buffer;
  const BurstQueue bursts = burst_queue(physics_, offered);
  const double growth = offered - bursts.overflow - physics_.rate;

  // The backlog runs in a line until it meets the top or the bottom, and stays there.
  const double before = backlog_;
  const double unbounded = before + growth * length;
  backlog_ = std::clamp(unbounded, 0.0, size);
  const double moving = backlog_ == unbounded ? 1 : (backlog_ - before) / (growth * length);
  const double mean_backlog = moving * (before + backlog_) / 2 + (1 - moving) * backlog_;

  LinkStep step;
  step.dropped = bursts.overflow + std::max(0.0, unbounded - size) / length;
  step.sent = physics_.rate + std::min(0.0, unbounded) / length;
  step.loss = offered > 0 ? step.dropped / offered : 0;
  step.waiting = mean_backlog + bursts.fill * (size - mean_backlog);
  step.delay = physics_.propagation + step.waiting / physics_.rate;
  return step;
}

}  // namespace weir::scenario
