// How the schemas spell the model's enumerations and ids. The model is free to renumber its own.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "codec/field.hpp"
#include "core/model/decision.hpp"
#include "weir/v1/decisions.pb.h"

namespace weir {

template <typename Model, typename Wire, std::size_t Count>
struct Spelling {
  using Pair = std::pair<Model, Wire>;
  std::array<Pair, Count> pairs;

  [[nodiscard]] Wire write(Model value) const {
    const auto found = std::ranges::find(pairs, value, &Pair::first);
    if (found == pairs.end()) {
      throw std::logic_error{"the schemas lack a value of an enumeration"};
    }
    return found->second;
  }

  /// Throws BadField.
  [[nodiscard]] Model read(Wire value, const Field& field) const {
    const auto found = std::ranges::find(pairs, value, &Pair::second);
    if (found == pairs.end()) {
      field.refuse("has a value that this version of Weir does not know");
    }
    return found->first;
  }
};

template <typename Model, typename Wire, std::size_t Count>
constexpr Spelling<Model, Wire, Count> spell(const std::pair<Model, Wire> (&pairs)[Count]) {
  return {std::to_array(pairs)};
}

inline constexpr auto job_states = spell<JobState, v1::JobState::Value>({
    {JobState::waiting, v1::JobState::WAITING},
    {JobState::running, v1::JobState::RUNNING},
    {JobState::succeeded, v1::JobState::SUCCEEDED},
    {JobState::failed, v1::JobState::FAILED},
    {JobState::cancelled, v1::JobState::CANCELLED},
    {JobState::dropped, v1::JobState::DROPPED},
});

inline constexpr auto reasons = spell<Reason, v1::Reason::Value>({
    {Reason::none, v1::Reason::UNSPECIFIED},
    {Reason::no_nodes, v1::Reason::NO_NODES},
    {Reason::no_match, v1::Reason::NO_MATCH},
    {Reason::too_large, v1::Reason::TOO_LARGE},
    {Reason::no_fit, v1::Reason::NO_FIT},
    {Reason::congested, v1::Reason::CONGESTED},
    {Reason::stale, v1::Reason::STALE},
    {Reason::unhealthy, v1::Reason::UNHEALTHY},
    {Reason::backoff, v1::Reason::BACKOFF},
    {Reason::starting, v1::Reason::STARTING},
    {Reason::task_failed, v1::Reason::TASK_FAILED},
    {Reason::cordoned, v1::Reason::CORDONED},
    {Reason::node_silent, v1::Reason::NODE_SILENT},
    {Reason::over_limit, v1::Reason::OVER_LIMIT},
    {Reason::not_reserved, v1::Reason::NOT_RESERVED},
    {Reason::constrained, v1::Reason::CONSTRAINED},
    {Reason::holding, v1::Reason::HOLDING},
    {Reason::preempting, v1::Reason::PREEMPTING},
    {Reason::dependency, v1::Reason::DEPENDENCY},
    {Reason::parent_failed, v1::Reason::PARENT_FAILED},
    {Reason::upgrading, v1::Reason::UPGRADING},
    {Reason::upgrade_stopped, v1::Reason::UPGRADE_STOPPED},
    {Reason::forbidden, v1::Reason::FORBIDDEN},
    {Reason::not_lent, v1::Reason::NOT_LENT},
    {Reason::deferred, v1::Reason::DEFERRED},
});

inline constexpr auto release_causes = spell<ReleaseCause, v1::ReleaseCause::Value>({
    {ReleaseCause::cancelled, v1::ReleaseCause::CANCELLED},
    {ReleaseCause::finished, v1::ReleaseCause::FINISHED},
    {ReleaseCause::timed_out, v1::ReleaseCause::TIMED_OUT},
    {ReleaseCause::resized, v1::ReleaseCause::RESIZED},
    {ReleaseCause::node_unhealthy, v1::ReleaseCause::NODE_UNHEALTHY},
    {ReleaseCause::card_lost, v1::ReleaseCause::CARD_LOST},
    {ReleaseCause::link_lost, v1::ReleaseCause::LINK_LOST},
    {ReleaseCause::capacity_reduced, v1::ReleaseCause::CAPACITY_REDUCED},
    {ReleaseCause::drained, v1::ReleaseCause::DRAINED},
    {ReleaseCause::migration_failed, v1::ReleaseCause::MIGRATION_FAILED},
    {ReleaseCause::stray, v1::ReleaseCause::STRAY},
    {ReleaseCause::preempted, v1::ReleaseCause::PREEMPTED},
    {ReleaseCause::gang_broken, v1::ReleaseCause::GANG_BROKEN},
    {ReleaseCause::upgraded, v1::ReleaseCause::UPGRADED},
    {ReleaseCause::unmatched, v1::ReleaseCause::UNMATCHED},
    {ReleaseCause::parent_failed, v1::ReleaseCause::PARENT_FAILED},
    {ReleaseCause::reclaimed, v1::ReleaseCause::RECLAIMED},
    {ReleaseCause::forbidden, v1::ReleaseCause::FORBIDDEN},
});

inline constexpr auto migration_steps = spell<Step, v1::Step::Value>({
    {Step::precopy, v1::Step::PRECOPY},
    {Step::sync, v1::Step::SYNC},
    {Step::dual_write, v1::Step::DUAL_WRITE},
    {Step::cutover, v1::Step::CUTOVER},
    {Step::release, v1::Step::RELEASE},
    {Step::abort, v1::Step::ABORT},
});

inline constexpr auto notice_kinds = spell<NoticeKind, v1::NoticeKind::Value>({
    {NoticeKind::node_suspect, v1::NoticeKind::NODE_SUSPECT},
    {NoticeKind::node_lost, v1::NoticeKind::NODE_LOST},
    {NoticeKind::node_returning, v1::NoticeKind::NODE_RETURNING},
    {NoticeKind::node_back, v1::NoticeKind::NODE_BACK},
    {NoticeKind::holding, v1::NoticeKind::HOLDING},
    {NoticeKind::hold_ended, v1::NoticeKind::HOLD_ENDED},
    {NoticeKind::reservations_shrunk, v1::NoticeKind::RESERVATIONS_SHRUNK},
    {NoticeKind::reservations_restored, v1::NoticeKind::RESERVATIONS_RESTORED},
    {NoticeKind::pool_removed, v1::NoticeKind::POOL_REMOVED},
    {NoticeKind::reclaiming, v1::NoticeKind::RECLAIMING},
    {NoticeKind::overflow_short, v1::NoticeKind::OVERFLOW_SHORT},
});

// In the order of CardKind and of JobKind.
inline constexpr auto card_kind_names =
    std::to_array<std::string_view>({"gpu", "fpga", "npu", "nic"});
inline constexpr auto describes_names = std::to_array<std::string_view>({"all", "host", "links"});
inline constexpr auto job_kind_names =
    std::to_array<std::string_view>({"batch", "service", "stateful", "daemon"});

/// "17-0". Throws BadField.
DecisionId parse_decision_id(std::string_view text, const Field& field);

}  // namespace weir
