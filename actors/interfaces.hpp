// The five kinds of actor, and every message between them.
#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "core/cluster/cluster.hpp"
#include "core/fleet/fleet.hpp"

namespace weir::actors {

/// Every message is a Letter. It is passed within the process and never serialised. A reply bears
/// the `slot` of its request, by which replies are put in order whatever thread served them.
template <typename Body>
struct Letter {
  Body body;
  std::size_t slot = 0;
};

template <typename... Bodies>
using Receives = caf::typed_actor<caf::reacts_to<Letter<Bodies>>...>;

struct StepTick {
  std::shared_ptr<const Tick> tick;
};

struct RestoreTick {
  std::shared_ptr<const Tick> tick;
  std::vector<Effect> effects;
};

template <typename Work>
struct UnderPolicy {
  Work work;
  std::shared_ptr<const Policy> policy;
};

using FleetActor = Receives<
    // From the engine, one at a time. The answer goes to its Desk.
    StepTick, RestoreTick, Inspect, ViewState, std::shared_ptr<Image>,
    // The replies to a round.
    JobReply, ClusterReply>;

/// Answers its fleet with a JobReply.
using JobActor = Receives<JobRequest>;

using ClusterActor = Receives<
    // From the fleet, which is answered with a ClusterReply.
    ClusterRequest,
    // What an update made dirty on one node.
    NodeReport,
    // A node's answer to ViewState.
    NodeParts<Viewed>>;

using NodeActor = Receives<
    // From the cluster, which is answered with a NodeReport.
    UnderPolicy<NodeWork>,
    // What a woken card found.
    CardReport,
    // From the cluster: the state to begin with, which is not answered; and the request for a view.
    NodeImage, ViewState,
    // A card's answer to ViewState.
    Viewed<Card>>;

/// Answers its node with a CardReport, or with where its state is.
using CardActor = Receives<UnderPolicy<CardWork>, ViewState>;

}  // namespace weir::actors

template <typename Body>
struct caf::allowed_unsafe_message_type<weir::actors::Letter<Body>> : std::true_type {};
