// The answers about loans, rentals and forecasts.
#include <absl/strings/ascii.h>
#include <algorithm>
#include "core/lending/sizing.hpp"
#include "core/model/lookup.hpp"
#include "view/answers.hpp"
#include "view/loan_facts.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

Json units_json(const Units& units) {
  Amounts amounts(units.begin(), units.end());
  std::erase_if(amounts, [](const auto& entry) { return entry.second == 0; });
  return amounts_json(amounts);
}

/// An owner's use of one resource of a node, or a service's load.
struct Tracked {
  const Tracker* tracker = nullptr;
  const std::string* node = nullptr;
  const JobKey* job = nullptr;
  std::string_view resource;
};

Json forecast_json(const Tracked& tracked, bool with_history) {
  const auto unit =
      static_cast<double>(tracked.job != nullptr ? 1 : units_in_one(tracked.resource));
  const std::vector<Tracker::Minute>& past = tracked.tracker->past();
  Json json = tracked.job != nullptr ? Json{{"job", tracked.job->name}, {"run", tracked.job->run}}
                                     : Json{{"node", *tracked.node}};
  json.update({{"resource", tracked.resource},
               {"latest", tracked.tracker->latest() / unit},
               {"forecast", past.empty() ? Json{} : Json(past.back().forecast.value / unit)},
               {"upper", past.empty() ? Json{} : Json(past.back().forecast.upper / unit)}});
  if (!with_history) {
    return json;
  }
  // Each forecast stands at the minute that it was made for.
  std::map<WallTime, Json> minutes;
  const auto at = [&](WallTime time) -> Json& {
    return minutes
        .try_emplace(time, Json{{"time", json_of(time)},
                                {"outcome", nullptr},
                                {"forecast", nullptr},
                                {"upper", nullptr}})
        .first->second;
  };
  for (const Tracker::Minute& minute : past) {
    at(minute.start)["outcome"] = minute.peak / unit;
    at(minute.start + Tracker::horizon)
        .update(
            {{"forecast", minute.forecast.value / unit}, {"upper", minute.forecast.upper / unit}});
  }
  Json& history = json["history"] = Json::array();
  for (auto& [time, minute] : minutes) {
    history.push_back(std::move(minute));
  }
  return json;
}

}  // namespace

Json list_loans(Board& board, const Query& query) {
  static constexpr auto states =
      std::to_array<std::string_view>({"UNSELECTED", "OPEN", "CLOSED", "STALE", "STRAINED"});
  const auto state = query.choice("state", states);
  const auto cluster = query.text("cluster");
  const Search search{query};
  Pager<LoanFacts> pager{query};
  each_loan(board.mirror(), [&](const LoanFacts& facts) {
    const NodeSpec& node = *facts.node->spec;
    const auto own_state = static_cast<std::size_t>(facts.loan->state);
    if (state.value_or(own_state) == own_state && cluster.value_or(node.cluster) == node.cluster &&
        search.finds(node.name)) {
      pager.offer({{facts.loan->reclaim ? 0.0 : 1.0}, node.name.c_str()}, facts);
    }
  });
  return pager.page(board, [&](const LoanFacts& facts) {
    const Loan& loan = *facts.loan;
    return Json{{"node", facts.node->spec->name},
                {"cluster", facts.node->spec->cluster},
                {"lease", loan.lease},
                {"state", name_in(states, loan.state)},
                {"reclaiming", loan.reclaim.has_value()},
                {"until", json_of(loan.until)},
                {"capacity", units_json(capacity_of(*facts.node->spec))},
                {"kept", units_json(loan.kept)},
                {"size", amounts_json(facts.size())},
                {"borrowed", amounts_json(facts.borrowed())}};
  });
}

Json list_rentals(Board& board, const Query& query) {
  const Search search{query};
  Pager<const Rentals::Entry*> pager{query};
  for (const auto& [request, entry] : board.mirror().ledger().rentals().all()) {
    if (search.finds(request)) {
      pager.offer({{entry.rental.phase == RentalPhase::ended ? 1.0 : 0.0,
                    -in_hours(entry.rental.since.time_since_epoch())},
                   request.c_str()},
                  &entry);
    }
  }
  return pager.page(board, [](const Rentals::Entry* entry) {
    const Rental& rental = entry->rental;
    return Json{{"request", rental.request},
                {"group", rental.group},
                {"state", absl::AsciiStrToUpper(std::string{to_text(rental.phase)})},
                {"node", rental.node},
                {"tasks", entry->tasks},
                {"since", json_of(rental.since)},
                {"until", json_of(rental.until)},
                {"cost", rental.price * in_hours(rental.until - rental.since)}};
  });
}

Json list_forecasts(Board& board, const Query& query) {
  const auto node = query.text("node");
  const auto job = query.text("job");
  const Search search{query};
  Pager<Tracked> pager{query};
  Mirror& mirror = board.mirror();
  for (const auto& [key, load] : mirror.ledger().loads()) {
    if (!node && job.value_or(key.name) == key.name && search.finds(key.name) &&
        query.sees(mirror.find_job(key)->spec()->pool)) {
      pager.offer({{0}, key.name.c_str(), key.run.c_str()}, {&load, nullptr, &key, "load"});
    }
  }
  each_loan(mirror, [&](const LoanFacts& facts) {
    const std::string& name = facts.node->spec->name;
    const OwnerUse* owner = lookup(facts.state->owners, facts.node->id);
    if (owner == nullptr || job || node.value_or(name) != name || !search.finds(name)) {
      return;
    }
    for (const auto& [resource, measure] : owner->measures()) {
      pager.offer({{1}, name.c_str(), resource.c_str()},
                  {&measure.tracker, &name, nullptr, resource});
    }
  });
  return pager.page(board,
                    [&](const Tracked& tracked) { return forecast_json(tracked, node || job); });
}

}  // namespace weir::view
