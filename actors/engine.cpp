#include "actors/engine.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>

#include "actors/shell.hpp"

namespace weir {
namespace {

caf::actor_system_config& configure(caf::actor_system_config& config, unsigned threads) {
  // The default scheduler, work stealing, spins when idle and is quadratic on a wide fan-out.
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", std::max<std::size_t>(threads, 1));
  config.set("logger.verbosity", caf::atom("quiet"));
  return config;
}

}  // namespace

struct Engine::System {
  explicit System(unsigned threads)
      : system(configure(config, threads)), fleet(actors::spawn_fleet(system, &desk)) {}
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() { caf::anon_send_exit(fleet, caf::exit_reason::user_shutdown); }

  template <typename Body>
  actors::Desk::Result ask(Body body) {
    return desk.await([&] { caf::anon_send(fleet, actors::Letter<Body>{std::move(body)}); });
  }

  /// Messages point into the tick, and after a failure some are read until the system has ended.
  std::vector<std::shared_ptr<const Tick>> open_ticks;
  actors::Desk desk;
  caf::actor_system_config config;
  caf::actor_system system;
  actors::FleetActor fleet;
};

Engine::Engine(unsigned threads) : system_(std::make_unique<System>(threads)) {}

Engine::~Engine() = default;

Outcome Engine::step(std::shared_ptr<const Tick> tick) {
  system_->open_ticks.push_back(tick);
  auto outcome = std::get<Outcome>(system_->ask(actors::StepTick{std::move(tick)}));
  system_->open_ticks.clear();
  return outcome;
}

void Engine::restore(std::shared_ptr<const Tick> tick, std::vector<Effect> effects) {
  system_->open_ticks.push_back(tick);
  system_->ask(actors::RestoreTick{std::move(tick), std::move(effects)});
  system_->open_ticks.clear();
}

std::shared_ptr<const Image> Engine::save() {
  return std::get<std::shared_ptr<Image>>(system_->ask(SaveImage{}));
}

void Engine::load(std::shared_ptr<const Image> image) {
  system_->ask(std::move(image));
}

Inspection Engine::inspect() {
  return std::get<Inspection>(system_->ask(Inspect{}));
}

}  // namespace weir
