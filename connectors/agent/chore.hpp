// Something that is done every so often, on the steady clock.
#pragma once

#include "core/model/units.hpp"

namespace weir::agent {

class Chore {
 public:
  Chore(Duration interval, Duration first) : interval_(interval), due_(first) {}

  bool due(Duration now) {
    if (now < due_) {
      return false;
    }
    // It keeps its beat, unless it has fallen so far behind that the next turn would come at once.
    due_ = now - due_ < interval_ / 2 ? due_ + interval_ : now + interval_;
    return true;
  }

  void hasten() { due_ = {}; }
  [[nodiscard]] Duration next() const { return due_; }

 private:
  Duration interval_;
  Duration due_;
};

}  // namespace weir::agent
