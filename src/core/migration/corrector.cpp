#include "core/migration/corrector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/model/lookup.hpp"

namespace weir {
namespace {

/// A drain stops trying to move a task after this many aborts, and releases it.
constexpr std::int32_t drain_aborts = 2;
/// But a task whose back-off ended this long ago gets another try.
constexpr Duration abort_memory = std::chrono::hours{1};
/// Each costs a search in every grant.
constexpr std::size_t most_claimants = 16;
/// Where more tasks suffer on one link, moves are ranked by an even sample of them.
constexpr std::size_t most_counted = 256;

/// What has to be copied to move a task.
Bytes state_size(const Booking& booking) {
  Bytes size = booking.resources().host.memory;
  for (const CardGrant& card : booking.placement.cards) {
    size += card.memory;
  }
  return size;
}

struct Sufferer {
  const Booking* booking = nullptr;
  Trouble trouble;
};

/// Puts first the candidate whose leaving cures the most. Among those that cure all, the cheapest;
/// otherwise the largest, which brings the cure nearest.
void rank_moves(Examiner& examiner, const std::vector<Sufferer>& sufferers,
                std::vector<const Booking*>& candidates) {
  const std::size_t stride = sufferers.size() / most_counted + 1;
  const auto rank = [&](const Booking* booking) {
    const Shed load = examiner.load_of(*booking);
    const Service after = examiner.service(sufferers.front().trouble.link, load);
    std::int64_t left = 0;
    for (std::size_t index = 0; index < sufferers.size(); index += stride) {
      const Sufferer& other = sufferers[index];
      left += other.booking != booking && !other.trouble.cured_by(after) ? 1 : 0;
    }
    const std::int64_t size = (load.traffic + load.booked).count;
    return std::tuple{left, left > 0 ? -size : 0, state_size(*booking), booking->job->priority,
                      size, booking->id};
  };
  std::map<decltype(rank(nullptr)), const Booking*> ranked;
  for (const Booking* candidate : candidates) {
    ranked.emplace(rank(candidate), candidate);
  }
  std::ranges::transform(ranked, candidates.begin(),
                         [](const auto& entry) { return entry.second; });
}

}  // namespace

std::optional<std::string> cordon_on(const NodeAccount& node, const Booking& booking) {
  if (booking.releasing || booking.job->is_foreign()) {
    return std::nullopt;
  }
  if (node.cordoned) {
    return "node " + node.spec->name;
  }
  for (const CardGrant& grant : booking.placement.cards) {
    if (const auto card = index_of(node.spec->cards, grant.name);
        card && node.cards[*card].cordoned) {
      return fmt::format("card {} of {}", grant.name, node.spec->name);
    }
  }
  return std::nullopt;
}

class Corrector::Pass {
 public:
  Pass(ClusterState& state, std::vector<Effect>& effects, std::vector<Loss>& losses,
       const std::vector<Finding>& findings)
      : state_(state), effects_(effects), losses_(losses), mover_(state, effects) {
    for (const Loss& loss : losses) {
      lost_.emplace(loss.job, loss.attempt.task);
    }
    for (const Finding& finding : findings) {
      if (finding.kind != Finding::Kind::started) {
        lost_.emplace(finding.job, finding.attempt.task);
      }
    }
  }

  /// Links whose tasks have the highest priority get the first pick of the better places.
  void cure(const std::vector<BookingId>& troubled) {
    std::map<LinkKey, std::vector<const Booking*>> by_link;
    std::map<LinkKey, std::int32_t> priorities;
    Examiner examiner(state_, Horizon::soon);
    for (const BookingId id : troubled) {
      const Booking& booking = state_.ledger().booking(id);
      if (const auto trouble = examiner.examine(booking); trouble && !lost(booking)) {
        by_link[trouble->link].push_back(&booking);
        std::int32_t& priority =
            priorities.try_emplace(trouble->link, booking.job->priority).first->second;
        priority = std::max(priority, booking.job->priority);
      }
    }
    std::vector<std::pair<LinkKey, std::int32_t>> order(priorities.begin(), priorities.end());
    std::ranges::stable_sort(order, std::greater{}, [](const auto& link) { return link.second; });
    for (const auto& [link, priority] : order) {
      while (move_one(link, by_link.at(link))) {
      }
    }
  }

  /// Marks the tasks that are outside their limits and stay, and clears the marks that are past.
  void report(const std::vector<BookingId>& troubled) {
    Examiner now(state_, Horizon::now);
    Examiner soon(state_, Horizon::soon);
    for (const BookingId id : troubled) {
      const Booking& booking = state_.ledger().booking(id);
      const auto hindrance = hindrances_.find(id);
      if (booking.stuck) {
        if (!lost(booking) && !soon.examine(booking) && !soon.on_stale_link(booking)) {
          mark(booking, {});
        }
      } else if (const auto trouble = now.examine(booking);
                 trouble && hindrance != hindrances_.end()) {
        mark(booking, fmt::format("task {}: {}; it stays, since {}", booking.attempt.task,
                                  now.describe(booking, *trouble), hindrance->second.text));
      }
    }
  }

  void drain(const std::set<NodeId>& nodes) {
    const ClusterLedger& ledger = state_.ledger();
    std::vector<Loss> releases;
    bool queueing = false;
    for (const NodeId node : nodes) {
      // A copy: a task that moves to another card of this node adds a booking.
      for (const BookingId id : std::set(ledger.node(node).bookings)) {
        const Booking& booking = ledger.booking(id);
        const std::optional<std::string> part = cordon_on(ledger.node(node), booking);
        if (!part || booking.role != Role::settled || lost(booking)) {
          continue;
        }
        const std::string why = *part + " is being drained";
        const std::optional<Hindrance> hindrance = move_for_drain(booking, why);
        if (hindrance && hindrance->kind == Hindrance::Kind::budget) {
          queueing = true;
        } else if (hindrance && hindrance->kind != Hindrance::Kind::later &&
                   std::ssize(releases) < state_.context.policy->migration.drain_releases) {
          releases.push_back({booking.job->key, booking.attempt, ReleaseCause::drained,
                              fmt::format("{}, and {}", why, hindrance->text)});
        }
      }
    }
    if (queueing) {
      return;  // A task that is released now could take the room of one that is about to move.
    }
    for (Loss& release : releases) {
      lost_.emplace(release.job, release.attempt.task);
      losses_.push_back(std::move(release));
    }
  }

 private:
  [[nodiscard]] bool lost(const Booking& booking) const {
    return lost_.contains({booking.job->key, booking.attempt.task});
  }

  /// Returns whether a task was moved, so that the link is worth another look.
  bool move_one(const LinkKey& link, const std::vector<const Booking*>& bookings) {
    Examiner examiner(state_, Horizon::soon);
    std::vector<Sufferer> sufferers;
    std::vector<const Booking*> candidates;
    for (const Booking* booking : bookings) {
      if (auto trouble = examiner.examine(*booking); trouble && trouble->link == link) {
        sufferers.push_back({booking, std::move(*trouble)});
        if (hindrances_.contains(booking->id)) {
          continue;
        }
        if (auto hindrance = mover_.hindrance(*booking, false)) {
          hindrances_.emplace(booking->id, std::move(*hindrance));
        } else {
          candidates.push_back(booking);
        }
      }
    }
    rank_moves(examiner, sufferers, candidates);
    while (!candidates.empty()) {
      const Booking& booking = *candidates.front();
      const auto hindrance = mover_.move_off(booking, link, reason_to_move(booking));
      if (!hindrance) {
        return true;
      }
      // Tasks of the same class would find no place either.
      const Request wanted = state_.request_for(*booking.job, booking.job->demand);
      std::erase_if(candidates, [&](const Booking* other) {
        return state_.request_for(*other->job, other->job->demand).demand == wanted.demand &&
               other->burst_room >= booking.burst_room &&
               hindrances_.emplace(other->id, *hindrance).second;
      });
    }
    return false;
  }

  [[nodiscard]] std::string reason_to_move(const Booking& booking) const {
    for (const Horizon horizon : {Horizon::now, Horizon::soon}) {
      Examiner examiner(state_, horizon);
      if (const auto trouble = examiner.examine(booking)) {
        return examiner.describe(booking, *trouble);
      }
    }
    return {};
  }

  std::optional<Hindrance> move_for_drain(const Booking& booking, const std::string& why) {
    if (!booking.confirmed) {
      return Hindrance{Hindrance::Kind::never, "it has not started yet"};
    }
    if (booking.aborts >= drain_aborts &&
        state_.context.now.engine < booking.next_move + abort_memory) {
      return Hindrance{Hindrance::Kind::never,
                       fmt::format("its last {} migrations were aborted", booking.aborts)};
    }
    auto hindrance = mover_.hindrance(booking, true);
    return hindrance ? hindrance : mover_.move_anywhere(booking, why);
  }

  void mark(const Booking& booking, std::string message) {
    effects_.push_back({booking.job->key, state_.name, Stuck{booking.attempt, std::move(message)}});
    state_.apply(effects_.back());
  }

  ClusterState& state_;
  std::vector<Effect>& effects_;
  std::vector<Loss>& losses_;
  Mover mover_;
  std::set<std::pair<JobKey, std::int32_t>> lost_;
  std::map<BookingId, Hindrance> hindrances_;
};

bool Corrector::review() {
  const ClusterLedger& ledger = state_.ledger();
  Examiner examiner(state_, Horizon::soon);
  for (const LinkKey& key : std::exchange(state_.dirty.suspect_links, {})) {
    if (const LinkAccount* link = ledger.find_link(key)) {
      for (const BookingId id : link->bookings) {
        examine(examiner, id);
      }
    }
  }
  for (const BookingId id : std::exchange(state_.dirty.suspect_bookings, {})) {
    examine(examiner, id);
  }
  if (next_review().value_or(EngineTime::max()) > state_.context.now.engine) {
    return false;
  }

  if (!state_.cases.troubled.empty()) {
    state_.dirty.reliefs |= only(Relief::channel);  // Claims may have lapsed or moved.
  }
  for (const BookingId id : sorted_keys(state_.cases.troubled)) {
    examine(examiner, id);
  }
  std::erase_if(state_.cases.draining, [&](NodeId id) {
    const NodeAccount* node = ledger.find_node(id);
    return node == nullptr || std::ranges::none_of(node->bookings, [&](BookingId booking) {
             return cordon_on(*node, ledger.booking(booking)).has_value();
           });
  });
  if (state_.cases.troubled.empty() && state_.cases.draining.empty()) {
    return false;
  }
  state_.cases.last_pass = state_.context.now.engine;
  return true;
}

void Corrector::examine(Examiner& examiner, BookingId id) {
  const Booking* booking = state_.ledger().find_booking(id);
  const std::optional<Trouble> trouble =
      booking != nullptr ? examiner.examine(*booking) : std::nullopt;
  if (trouble || (booking != nullptr && booking->stuck)) {
    auto& known =
        state_.cases.troubled.try_emplace(id, Cases::Case{state_.context.now.engine}).first->second;
    known.link = trouble ? std::optional{trouble->link} : std::nullopt;
  } else if (state_.cases.troubled.erase(id) > 0) {
    state_.dirty.reliefs |= only(Relief::channel);
  }
}

std::vector<Claimant> Corrector::claimants() const {
  const MigrationPolicy& policy = state_.context.policy->migration;
  const EngineTime now = state_.context.now.engine;
  std::vector<Claimant> found;
  if (!policy.enabled || state_.context.migration_paused) {
    return found;
  }
  for (const auto& [id, known] : state_.cases.troubled) {
    const Booking* booking = state_.ledger().find_booking(id);
    if (known.link && now < known.since + policy.claim && booking != nullptr &&
        booking->migratable && booking->role == Role::settled && !booking->releasing &&
        booking->next_move <= now) {
      found.push_back({id, *known.link});
    }
  }
  std::ranges::stable_sort(found, std::greater{}, [&](const Claimant& claimant) {
    return state_.ledger().booking(claimant.booking).job->priority;
  });
  found.resize(std::min(found.size(), most_claimants));
  return found;
}

void Corrector::pass(std::vector<Effect>& effects, std::vector<Loss>& losses,
                     const std::vector<Finding>& findings) {
  Pass pass(state_, effects, losses, findings);
  const std::vector<BookingId> troubled = sorted_keys(state_.cases.troubled);
  pass.cure(troubled);
  pass.drain(state_.cases.draining);
  pass.report(troubled);
}

void Corrector::check_targets(std::vector<Loss>& losses) const {
  const ClusterLedger& ledger = state_.ledger();
  Examiner examiner(state_, Horizon::now);
  for (const BookingId id : ledger.moving()) {
    const Booking& target = ledger.booking(id);
    const auto is_lost = [&](const Loss& loss) {
      return loss.attempt.task == target.attempt.task && loss.job == target.job->key;
    };
    if (target.role != Role::arriving || target.confirmed || std::ranges::any_of(losses, is_lost)) {
      continue;
    }
    const Booking* source = ledger.find_booking(target.job->key, target.other_end().value());
    std::string why;
    if (const auto part = cordon_on(ledger.node(target.node), target)) {
      why = *part + " is being drained";
    } else if (const auto trouble = target.copy ? examiner.examine_place(target) : std::nullopt;
               trouble && source != nullptr && !cordon_on(ledger.node(source->node), *source)) {
      why = examiner.describe(target, *trouble);
    } else {
      continue;
    }
    losses.push_back({target.job->key, target.attempt, ReleaseCause::migration_failed, why});
  }
}

std::optional<EngineTime> Corrector::next_review() const {
  const Dirty& dirty = state_.dirty;
  if (state_.cases.troubled.empty() && state_.cases.draining.empty() &&
      dirty.suspect_links.empty() && dirty.suspect_bookings.empty()) {
    return std::nullopt;
  }
  const EngineTime now = state_.context.now.engine;
  return state_.cases.last_pass
             ? std::max(now, *state_.cases.last_pass + state_.context.policy->migration.interval)
             : now;
}

}  // namespace weir
