// The few functions of the model's types, most of them for text.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/model/decision.hpp"
#include "core/model/job.hpp"
#include "core/model/lease.hpp"
#include "core/model/limits.hpp"
#include "core/model/topology.hpp"
#include "core/model/units.hpp"

namespace weir {
namespace {

/// Up to three decimals, with no trailing zeros.
std::string decimal(double value) {
  std::string text = fmt::format("{:.3f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') {
    text.pop_back();
  }
  return text;
}

std::string scaled(double value, double step, std::span<const std::string_view> suffixes) {
  std::size_t index = 0;
  while (std::abs(value) >= step && index + 1 < suffixes.size()) {
    value /= step;
    ++index;
  }
  return decimal(value).append(suffixes[index]);
}

template <typename Enum, std::size_t Count>
std::string_view name_of(Enum value, const std::array<std::string_view, Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string to_text(BitsPerSecond rate) {
  constexpr auto suffixes = std::to_array<std::string_view>({"", "k", "M", "G", "T", "P"});
  return scaled(rate.real(), 1000, suffixes);
}

std::string to_text(Bytes size) {
  constexpr auto suffixes = std::to_array<std::string_view>({"", "Ki", "Mi", "Gi", "Ti", "Pi"});
  return scaled(size.real(), 1024, suffixes);
}

std::string to_text(Milli amount) {
  return decimal(amount.real() / 1000);
}

std::string to_text(Duration duration) {
  using std::chrono::hours;
  using std::chrono::minutes;
  if (duration >= hours{1} && duration % hours{1} == Duration{}) {
    return fmt::format("{}h", duration / hours{1});
  }
  if (duration > minutes{1} && duration % minutes{1} == Duration{}) {
    return fmt::format("{}m", duration / minutes{1});
  }
  constexpr auto suffixes = std::to_array<std::string_view>({"ms", "s"});
  return duration == Duration{}
             ? "0s"
             : scaled(static_cast<double>(duration.count()) / 1000, 1000, suffixes);
}

std::string percent_text(double fraction) {
  return fmt::format("{:.3g}%", fraction * 100);
}

std::string to_text(const JobKey& key) {
  return key.run.empty() ? fmt::format("job '{}'", key.name)
                         : fmt::format("run '{}' of job '{}'", key.run, key.name);
}

std::string to_text(DecisionId id) {
  return fmt::format("{}-{}", id.tick, id.index);
}

std::string_view to_text(CardKind kind) {
  return name_of(kind, std::to_array<std::string_view>({"gpu", "fpga", "npu", "nic"}));
}

std::string_view to_text(LabelOperator test) {
  return name_of(
      test, std::to_array<std::string_view>({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}));
}

std::string_view to_text(TaintEffect effect) {
  return name_of(effect,
                 std::to_array<std::string_view>({"NoSchedule", "PreferNoSchedule", "NoExecute"}));
}

std::string_view to_text(JobState state) {
  return name_of(state, std::to_array<std::string_view>(
                            {"WAITING", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED", "DROPPED"}));
}

std::string_view to_text(Reason reason) {
  return name_of(reason, std::to_array<std::string_view>({"",
                                                          "NO_NODES",
                                                          "NO_MATCH",
                                                          "TOO_LARGE",
                                                          "NO_FIT",
                                                          "CONGESTED",
                                                          "STALE",
                                                          "UNHEALTHY",
                                                          "BACKOFF",
                                                          "STARTING",
                                                          "TASK_FAILED",
                                                          "CORDONED",
                                                          "NODE_SILENT",
                                                          "OVER_LIMIT",
                                                          "NOT_RESERVED",
                                                          "CONSTRAINED",
                                                          "HOLDING",
                                                          "PREEMPTING",
                                                          "DEPENDENCY",
                                                          "PARENT_FAILED",
                                                          "UPGRADING",
                                                          "UPGRADE_STOPPED",
                                                          "FORBIDDEN",
                                                          "NOT_LENT",
                                                          "DEFERRED"}));
}

std::string_view to_text(ReleaseCause cause) {
  return name_of(cause, std::to_array<std::string_view>(
                            {"CANCELLED", "FINISHED", "TIMED_OUT", "RESIZED", "NODE_UNHEALTHY",
                             "CARD_LOST", "LINK_LOST", "CAPACITY_REDUCED", "DRAINED",
                             "MIGRATION_FAILED", "STRAY", "PREEMPTED", "GANG_BROKEN", "UPGRADED",
                             "UNMATCHED", "PARENT_FAILED", "RECLAIMED", "FORBIDDEN"}));
}

std::string_view to_text(Step step) {
  return name_of(step, std::to_array<std::string_view>(
                           {"PRECOPY", "SYNC", "DUAL_WRITE", "CUTOVER", "RELEASE", "ABORT"}));
}

std::string_view to_text(Liveness liveness) {
  return name_of(liveness,
                 std::to_array<std::string_view>({"alive", "suspect", "lost", "returning"}));
}

std::string_view to_text(LoanState state) {
  return name_of(state, std::to_array<std::string_view>(
                            {"unselected", "open", "closed", "stale", "strained"}));
}

std::string_view to_text(RentalPhase phase) {
  return name_of(phase, std::to_array<std::string_view>({"requested", "running", "draining",
                                                         "returned", "unwanted", "gone", "ended"}));
}

std::string to_text(WallTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{time - day};
  return fmt::format("{}-{:02}-{:02} {:02}:{:02} UTC", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count());
}

std::string_view to_text(NoticeKind kind) {
  return name_of(kind, std::to_array<std::string_view>(
                           {"NODE_SUSPECT", "NODE_LOST", "NODE_RETURNING", "NODE_BACK", "HOLDING",
                            "HOLD_ENDED", "RESERVATIONS_SHRUNK", "RESERVATIONS_RESTORED",
                            "POOL_REMOVED", "RECLAIMING", "OVERFLOW_SHORT"}));
}

NodeSpec merged(const NodeSpec* known, const NodeSpec& given) {
  if (known == nullptr || given.describes == Describes::all || known->describes == Describes::all) {
    return known != nullptr && given.describes == Describes::links ? *known : given;
  }
  const NodeSpec& wired = given.describes == Describes::links ? given : *known;
  NodeSpec node = given.describes == Describes::links ? *known : given;
  const auto is_wired = [](const CardSpec& card) {
    return card.kind == CardKind::nic && !card.path.empty();
  };
  std::erase_if(node.cards, is_wired);
  for (const CardSpec& card : wired.cards) {
    if (is_wired(card) && !index_of(node.cards, card.name) &&
        node.cards.size() < limits::cards_per_node) {
      node.cards.push_back(card);
    }
  }
  node.links = wired.links;
  return node;
}

std::vector<std::optional<std::size_t>> card_origins(const NodeSpec& before,
                                                     const NodeSpec& after) {
  std::vector<std::optional<std::size_t>> origins;
  for (const CardSpec& card : after.cards) {
    const auto index = index_of(before.cards, card.name, origins.size());
    const bool same = index && before.cards[*index].kind == card.kind &&
                      !uuids_differ(before.cards[*index].uuid, card.uuid);
    origins.push_back(same ? index : std::nullopt);
  }
  return origins;
}

Path Placement::links() const {
  Path distinct;
  for (const Path& path : paths) {
    for (const LinkName& link : path) {
      if (std::ranges::find(distinct, link) == distinct.end()) {
        distinct.push_back(link);
      }
    }
  }
  return distinct;
}

std::string_view to_text(JobKind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"batch", "service", "stateful", "daemon"});
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace weir
