// A board's answers, as schemas/openapi.yaml describes them. Each throws BadQuery or NotFound.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "debug/explain.hpp"
#include "debug/fields_json.hpp"
#include "view/board.hpp"
#include "view/node_facts.hpp"
#include "view/query.hpp"

namespace weir::view {

using debug::Json;
using debug::json_of;

Json overview(Board& board, const Query& query);
Json list_pools(Board& board, const Query& query);

Json list_jobs(Board& board, const Query& query);
Json show_job(Board& board, const Query& query);
debug::Explanation explain_job(Board& board, const Query& query);

Json list_nodes(Board& board, const Query& query);
Json show_node(Board& board, const Query& query);
Json list_cards(Board& board, const Query& query);
Json heat_map(Board& board, const Query& query);
Json capacity_matrix(Board& board, const Query& query);

Json list_links(Board& board, const Query& query);
Json show_link(Board& board, const Query& query);

Json list_migrations(Board& board, const Query& query);
Json show_migration(Board& board, const Query& query);

Json list_decisions(Board& board, const Query& query);

Json list_loans(Board& board, const Query& query);
Json list_rentals(Board& board, const Query& query);
Json list_forecasts(Board& board, const Query& query);

/// The parameters `job`, `run`, `node`, `pool` and `kind`, and the asker's scope.
class DecisionFilter {
 public:
  explicit DecisionFilter(const Query& query);
  [[nodiscard]] bool takes(const Announced& announced) const;

 private:
  std::optional<std::string> job_;
  std::optional<std::string> run_;
  std::optional<std::string> node_;
  std::string pool_;
  std::string scope_;
  std::optional<std::size_t> kind_;
};

/// As the payloads of Decision are ordered.
inline constexpr auto decision_kinds = std::to_array<std::string_view>(
    {"place", "release", "status", "reject", "pong", "migrate", "notice", "throttle", "provision"});

// Parts that several answers have.

/// One line, as on the decisions topic.
std::string decision_line(const Board& board, const Announced& announced);
Json link_json(const ClusterState& state, const LinkPlace& place, const LinkFacts& facts);
Json amounts_json(const Amounts& amounts);
Json placement_json(const Placement& placement);
/// The first thousand that the asker may see.
Json tasks_json(const ClusterLedger& ledger, const std::set<BookingId>& bookings,
                const Query& query);
Json task_json(const Booking& booking);

inline Json stamped(const Board& board) {
  return {{"tick", board.tick()}, {"time", json_of(board.now().wall)}};
}

template <typename Names, typename Enum>
std::string_view name_in(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace weir::view
