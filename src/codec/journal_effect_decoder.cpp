// Effects from their message in the journal. journal_effects.cpp is the mirror.
#include "codec/journal_lending.hpp"
#include "codec/journal_parts.hpp"

namespace weir {
namespace {

using weir::load;

HealthSet load(const Stored::HealthSet& in) {
  return {in.node(), stored_parts.read(in.part(), Field{"a part"}), in.name(), in.healthy()};
}

template <typename Message>
Placement load_placement(const Message& in) {
  Placement placement{.node = in.node()};
  for (const Stored::Placed::Card& card : in.cards()) {
    placement.cards.push_back(
        {card.name(), card.uuid(), {card.share_milli()}, {card.memory_bytes()}, card.queues()});
  }
  for (const Stored::Placed::Path& stored : in.paths()) {
    Path& path = placement.paths.emplace_back();
    for (const Stored::Placed::Link& link : stored.links()) {
      path.push_back({link.name(), link.shared()});
    }
  }
  return placement;
}

Peers load_peers(const Stored::Placed& in, Peers& last) {
  if (in.gang_case() == Stored::Placed::GANG_NOT_SET) {
    return nullptr;
  }
  if (in.has_peers()) {
    std::vector<Peer> peers;
    for (const Stored::Placed::Peer& peer : in.peers().members()) {
      peers.push_back({peer.task(), peer.node()});
    }
    last = std::make_shared<const std::vector<Peer>>(std::move(peers));
  }
  if (!last) {
    Field{"a place"}.refuse("shares the peers of an earlier one, and none has any");
  }
  return last;
}

Placed load(const Stored::Placed& in, Peers& last_peers) {
  return {.attempt = load(in.attempt()),
          .placement = load_placement(in),
          .deadline = engine_time(in.deadline_us()),
          .message = in.message(),
          .peers = load_peers(in, last_peers),
          .deferred = in.deferred()};
}

Migrated load(const Stored::Migrated& in) {
  Move move{.id = load(in.migration()),
            .source = load(in.source()),
            .from = load_placement(in.from()),
            .to = load_placement(in.to()),
            .copy_rate = {in.copy_bps()},
            .aborted = in.aborted(),
            .futile = in.futile()};
  return {.move = std::make_shared<const Move>(std::move(move)),
          .step = migration_steps.read(in.step(), Field{"a migration's step"}),
          .deadline = engine_time(in.deadline_us()),
          .next_move = engine_time(in.next_move_us()),
          .message = in.message()};
}

Withdrawn load(const Stored::Withdrawn& in) {
  return {.attempt = load(in.attempt()),
          .node = in.node(),
          .cause = release_causes.read(in.cause(), Field{"a release's cause"}),
          .message = in.message(),
          .deadline = engine_time(in.deadline_us()),
          .grace = Duration{in.grace_us()}};
}

BackedOff load(const Stored::BackedOff& in) {
  return {in.task(), engine_time(in.until_us()), in.node(), in.message()};
}

TasksEnded load(const Stored::TasksEnded& in) {
  return {if_set<std::int32_t>(in.has_task(), in.task()), in.error()};
}

JobState load(v1::JobState::Value state) {
  return job_states.read(state, Field{"a job's state"});
}

StatusSet load(const Stored::StatusSet& in) {
  return {{load(in.state()), reasons.read(in.reason(), Field{"a job's reason"}), in.message()}};
}

LivenessSet load(const Stored::LivenessSet& in) {
  return {in.node(), stored_liveness.read(in.liveness(), Field{"a node's liveness"}), in.message()};
}

StrayReleased load(const Stored::StrayReleased& in) {
  return {load(in.attempt()), in.node(), in.message()};
}

Hold load(const Stored::Hold& in) {
  Hold hold{.kind = stored_hold_kinds.read(in.kind(), Field{"a hold's kind"}),
            .start = engine_time(in.start_us()),
            .review = engine_time(in.review_us()),
            .message = in.message()};
  for (const Stored::Migrated::End& place : in.places()) {
    hold.places.push_back(load_placement(place));
  }
  for (const Stored::Hold::Occupant& occupant : in.awaited()) {
    hold.awaited.push_back({load(occupant.job()), load(occupant.attempt())});
  }
  return hold;
}

Upgrade load(const Stored::Upgrade& in) {
  return {.phase = stored_upgrade_phases.read(in.phase(), Field{"an upgrade's phase"}),
          .rollback = in.rollback(),
          .batch = {in.batch().begin(), in.batch().end()},
          .failures = in.failures(),
          .error = in.error()};
}

PoolsNoticed load(const Stored::PoolsNoticed& in) {
  return {notice_kinds.read(in.kind(), Field{"a notice's kind"}), in.subject(), in.message()};
}

HostAmounts load(const Stored::Repriced::Host& in) {
  return {{in.cpu()}, {in.memory()}, {in.bandwidth()}};
}

Repriced load(const Stored::Repriced& in) {
  PriceList list{.per_card = load(in.per_card()),
                 .seen = in.seen(),
                 .policy = in.policy(),
                 .turnover = in.turnover()};
  for (const Stored::Repriced::Shape& shape : in.shapes()) {
    list.shapes.push_back({{stored_card_kinds.read(shape.kind(), Field{"a shape's kind"}),
                            {shape.cards()},
                            load(shape.host()),
                            {shape.models().begin(), shape.models().end()}},
                           shape.arrivals(),
                           shape.price()});
  }
  return {std::make_shared<const PriceList>(std::move(list))};
}

Change load_other_change(const Stored::Effect& in) {
  if (std::optional<Change> change = load_lending_change(in)) {
    return *std::move(change);
  }
  Field{"an effect"}.refuse("is of a kind that this version of Weir does not know");
}

Change load_change(const Stored::Effect& in, Peers& last_peers) {
  switch (in.change_case()) {
    case Stored::Effect::kNodeSet:
      return NodeSet{load(in.node_set())};
    case Stored::Effect::kNodeRemoved:
      return NodeRemoved{in.node_removed()};
    case Stored::Effect::kLinkSet:
      return LinkSet{load(in.link_set())};
    case Stored::Effect::kLinkRemoved:
      return LinkRemoved{in.link_removed()};
    case Stored::Effect::kHealthSet:
      return load(in.health_set());
    case Stored::Effect::kSamplesObserved:
      return SamplesObserved{};
    case Stored::Effect::kJobSet:
      return JobSet{load(in.job_set())};
    case Stored::Effect::kPlaced:
      return load(in.placed(), last_peers);
    case Stored::Effect::kConfirmed:
      return Confirmed{load(in.confirmed())};
    case Stored::Effect::kExtended:
      return Extended{load(in.extended().attempt()), engine_time(in.extended().deadline_us())};
    case Stored::Effect::kWithdrawn:
      return load(in.withdrawn());
    case Stored::Effect::kFreed:
      return Freed{load(in.freed())};
    case Stored::Effect::kBackedOff:
      return load(in.backed_off());
    case Stored::Effect::kRequeued:
      return Requeued{in.requeued()};
    case Stored::Effect::kTasksEnded:
      return load(in.tasks_ended());
    case Stored::Effect::kJobClosed:
      return JobClosed{load(in.job_closed())};
    case Stored::Effect::kStatusSet:
      return load(in.status_set());
    case Stored::Effect::kJobRetired:
      return JobRetired{load(in.job_retired())};
    case Stored::Effect::kRunsForgotten:
      return RunsForgotten{in.runs_forgotten()};
    case Stored::Effect::kPinged:
      return Pinged{in.pinged()};
    case Stored::Effect::kMigrated:
      return load(in.migrated());
    case Stored::Effect::kStuck:
      return Stuck{load(in.stuck().attempt()), in.stuck().message()};
    case Stored::Effect::kMarkedBursty:
      return MarkedBursty{load(in.marked_bursty().attempt()), {in.marked_bursty().room_bps()}};
    case Stored::Effect::kCordoned:
      return CordonSet{in.cordoned().node(), in.cordoned().card(), /*cordoned=*/true};
    case Stored::Effect::kUncordoned:
      return CordonSet{in.uncordoned().node(), in.uncordoned().card(), /*cordoned=*/false};
    case Stored::Effect::kMigrationPaused:
      return MigrationPaused{in.migration_paused()};
    case Stored::Effect::kMigratableSet:
      return MigratableSet{load(in.migratable_set().attempt()), in.migratable_set().migratable()};
    case Stored::Effect::kLivenessSet:
      return load(in.liveness_set());
    case Stored::Effect::kHoldSet:
      return HoldSet{in.hold_set().holding(), in.hold_set().message()};
    case Stored::Effect::kStrayReleased:
      return load(in.stray_released());
    case Stored::Effect::kRoomHeld:
      return RoomHeld{load(in.room_held())};
    case Stored::Effect::kTaskFailed:
      return TaskFailed{in.task_failed().task(), in.task_failed().failures()};
    case Stored::Effect::kHomeSet:
      return HomeSet{in.home_set().task(), in.home_set().node()};
    case Stored::Effect::kUpgradeSet:
      return UpgradeSet{load(in.upgrade_set())};
    case Stored::Effect::kParentSucceeded:
      return ParentSucceeded{load(in.parent_succeeded())};
    case Stored::Effect::kPoolsNoticed:
      return load(in.pools_noticed());
    case Stored::Effect::kRepriced:
      return load(in.repriced());
    default:
      return load_other_change(in);
  }
}

}  // namespace

Effect load_effect(const Stored::Effect& in, Peers& last_peers) {
  return {load(in.job()), in.cluster(), load_change(in, last_peers),
          if_set<DecisionId>(in.has_decision(), load(in.decision()))};
}

}  // namespace weir
