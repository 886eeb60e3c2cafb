// The physics of one link: a fluid buffer with tail drop, and the bursts within a step.
#pragma once

#include "sim/scenario/scenario.hpp"

namespace weir::scenario {

/// One step of a link. Bits are conserved: offered = sent + dropped + the backlog's growth.
struct LinkStep {
  double sent = 0;  // Bits a second, as is `dropped`.
  double dropped = 0;
  double loss = 0;     // Dropped over offered.
  double waiting = 0;  // The mean of the bits in the buffer.
  double delay = 0;    // Propagation, and the time that `waiting` takes to drain.
};

class LinkQueue {
 public:
  explicit LinkQueue(const LinkPhysics& physics) : physics_(physics) {}

  /// Traffic arrives at the mean rate `offered` for `length` seconds.
  LinkStep advance(double offered, double length);

  /// The bits that overload has left in the buffer.
  [[nodiscard]] double backlog() const { return backlog_; }

 private:
  LinkPhysics physics_;
  double backlog_ = 0;
};

}  // namespace weir::scenario
