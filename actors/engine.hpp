// The actors behind a plain interface: ticks in, outcomes out. Nothing here names CAF.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "core/model/tick.hpp"

namespace weir {

struct Image;
struct ImageView;

/// An actor died. The engine's memory is no longer whole: discard it and restore another.
class EngineFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Each call blocks until the actors are done. Calls must not overlap.
class Engine {
 public:
  /// The number of threads changes no output.
  explicit Engine(unsigned threads = 1);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// Decides. The tick is shared, not copied, so that the caller can journal it afterwards.
  Outcome step(std::shared_ptr<const Tick> tick);

  /// Applies the effects that a tick had and observes its samples, deciding nothing. After the
  /// last one, step at once: only a step says when the engine next needs a tick. Returns what an
  /// outcome has as its `node_news`.
  std::shared_ptr<const NodeNews> restore(std::shared_ptr<const Tick> tick,
                                          std::vector<Effect> effects);

  /// The ledger and the estimates where they are, until the next call.
  ImageView view();
  /// A copy of them, which takes as much memory again.
  std::shared_ptr<Image> save();
  /// For a new engine, in place of restoring every tick up to the image's. It decides as the
  /// engine that was saved does, from a tick that has a new epoch or is `after_snapshot`.
  void load(Image image);

  Inspection inspect();

 private:
  struct System;
  std::unique_ptr<System> system_;
};

}  // namespace weir
