#include "actors/engine.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>

#include "actors/crew.hpp"
#include "actors/shell.hpp"

namespace weir {
namespace {

caf::actor_system_config& configure(caf::actor_system_config& config, unsigned threads) {
  config.module_factories.emplace_back([threads](caf::actor_system& system) {
    return new actors::Crew(system, std::max(threads, 1U));  // The system owns its modules.
  });
  config.set("logger.verbosity", caf::atom("quiet"));
  return config;
}

}  // namespace

struct Engine::System {
  explicit System(unsigned threads)
      : system(configure(config, threads)), fleet(actors::spawn_fleet(system, &desk)) {}
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() {
    caf::anon_send_exit(fleet, caf::exit_reason::user_shutdown);
    work();
  }

  void work() { static_cast<actors::Crew&>(system.scheduler()).work(); }

  template <typename Body>
  actors::Desk::Result ask(Body body) {
    return desk.await([&] {
      caf::anon_send(fleet, actors::Letter<Body>{std::move(body)});
      work();
    });
  }

  actors::Desk desk;
  caf::actor_system_config config;
  caf::actor_system system;
  actors::FleetActor fleet;
};

Engine::Engine(unsigned threads) : system_(std::make_unique<System>(threads)) {}

Engine::~Engine() = default;

// Messages point into the tick, so these two keep it while the actors work: the fleet may die.

Outcome Engine::step(std::shared_ptr<const Tick> tick) {
  const std::shared_ptr<const Tick> kept = tick;
  return std::get<Outcome>(system_->ask(actors::StepTick{std::move(tick)}));
}

std::shared_ptr<const NodeNews> Engine::restore(std::shared_ptr<const Tick> tick,
                                                std::vector<Effect> effects) {
  const std::shared_ptr<const Tick> kept = tick;
  return std::get<Outcome>(system_->ask(actors::RestoreTick{std::move(tick), std::move(effects)}))
      .node_news;
}

ImageView Engine::view() {
  return std::get<ImageView>(system_->ask(ViewState{}));
}

std::shared_ptr<Image> Engine::save() {
  return std::make_shared<Image>(view().copy());
}

void Engine::load(Image image) {
  system_->ask(std::make_shared<Image>(std::move(image)));
}

Inspection Engine::inspect() {
  return std::get<Inspection>(system_->ask(Inspect{}));
}

}  // namespace weir
