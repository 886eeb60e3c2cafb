// What the five actors have in common: reporting their death, and gathering replies in order.
#pragma once

#include <caf/actor_system.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "actors/desk.hpp"
#include "actors/interfaces.hpp"
#include "core/model/prefetch.hpp"

namespace weir::actors {

/// How many requests before its own an actor is fetched.
inline constexpr std::size_t look_ahead = 4;

/// CAF keeps an actor just behind the block that its handle points to.
template <typename State, typename Handle>
void prefetch_actor(const Handle& actor) {
  prefetch(caf::actor_cast<caf::actor_control_block*>(actor),
           CAF_CACHE_LINE_SIZE + sizeof(typename Handle::base) + sizeof(State));
}

/// A card or a job ends when its parent drops its handle. The others have children that hold
/// theirs, so they are told to exit.
template <typename Interface>
class Shell : public Interface::base {
 public:
  Shell(caf::actor_config& config, Desk* desk, const char* kind)
      : Interface::base(config), desk_(desk) {
    this->set_exception_handler([desk, kind](std::exception_ptr& failure) -> caf::error {
      try {
        std::rethrow_exception(failure);
      } catch (const std::exception& error) {
        desk->fail(std::string("a ") + kind + " actor failed: " + error.what());
      }
      return caf::sec::runtime_error;
    });
  }

 protected:
  template <typename Handle, typename Body>
  void post(const Handle& receiver, Body body, std::size_t slot) {
    this->send(receiver, Letter<Body>{std::move(body), slot});
  }

  [[nodiscard]] Desk* desk() const { return desk_; }

 private:
  Desk* desk_;
};

/// Sends a number of requests and collects their replies by slot. Only so many are in flight at
/// once, which keeps mailboxes short and a wide fan-out within the processor's cache.
template <typename Reply>
class Gather {
 public:
  template <typename Send>
  void start(std::size_t requests, Send send) {
    replies_ = std::vector<Reply>(requests);
    missing_ = requests;
    for (sent_ = 0; sent_ < std::min(requests, in_flight); ++sent_) {
      send(sent_);
    }
  }

  template <typename Send>
  void receive(Letter<Reply>& letter, Send send) {
    replies_[letter.slot] = std::move(letter.body);
    --missing_;
    if (sent_ < replies_.size()) {
      send(sent_++);
    }
  }

  [[nodiscard]] bool complete() const { return missing_ == 0; }
  std::vector<Reply> take() { return std::exchange(replies_, {}); }

 private:
  static constexpr std::size_t in_flight = 32;

  std::vector<Reply> replies_;
  std::size_t sent_ = 0;
  std::size_t missing_ = 0;
};

FleetActor spawn_fleet(caf::actor_system& system, Desk* desk);
JobActor spawn_job(caf::actor_system& system, Desk* desk, FleetActor fleet);
ClusterActor spawn_cluster(caf::actor_system& system, Desk* desk, FleetActor fleet,
                           std::string name);
NodeActor spawn_node(caf::actor_system& system, Desk* desk, ClusterActor cluster);
CardActor spawn_card(caf::actor_system& system, Desk* desk, NodeActor node, Card card = {});

}  // namespace weir::actors
