#include <algorithm>

#include "debug/wording.hpp"
#include "view/census.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

constexpr std::int64_t usual_classes = 8;
constexpr std::int64_t most_classes = 32;
constexpr std::int64_t most_matrix_rows = 200;

struct RequestClass {
  const JobSpec* example = nullptr;  // The first by name.
  std::int64_t waiting_jobs = 0;
  std::int64_t jobs = 0;
};

/// Those with the most waiting jobs first, and then those with the most jobs.
std::vector<RequestClass> busiest_classes(Board& board, const Query& query) {
  const auto only = query.text("job");
  std::map<std::reference_wrapper<const Demand>, RequestClass, std::less<Demand>> all;
  board.mirror().each_job([&](JobId, const JobLedger& job) {
    const JobSpec& spec = *job.spec();
    if (!query.sees(spec.pool) || (only && *only != spec.key.name)) {
      return;
    }
    RequestClass& known = all[spec.demand];
    ++known.jobs;
    known.waiting_jobs += present_gist(job).state == JobState::waiting ? 1 : 0;
    if (known.example == nullptr || spec.key < known.example->key) {
      known.example = &spec;
    }
  });
  std::vector<RequestClass> classes;
  for (const auto& [demand, one] : all) {
    classes.push_back(one);
  }
  std::ranges::stable_sort(classes, std::greater{}, [](const RequestClass& one) {
    return std::pair{one.waiting_jobs, one.jobs};
  });
  const auto most = query.number("classes", 1, most_classes).value_or(usual_classes);
  classes.resize(std::min(classes.size(), static_cast<std::size_t>(most)));
  return classes;
}

Json cell_json(const std::variant<Found, Miss>& cell) {
  if (const auto* miss = std::get_if<Miss>(&cell)) {
    return {{"utility", nullptr},
            {"cards", Json::array()},
            {"filter", to_text(miss->obstacle)},
            {"message", miss->need + (miss->nearest.empty() ? "" : "; it " + miss->nearest)}};
  }
  const auto& found = std::get<Found>(cell);
  Json cards = Json::array();
  for (const CardGrant& card : found.placement.cards) {
    cards.push_back(card.name);
  }
  return {{"utility", found.merit.utility},
          {"cards", std::move(cards)},
          {"filter", nullptr},
          {"message", found.message}};
}

}  // namespace

Json capacity_matrix(Board& board, const Query& query) {
  const std::vector<RequestClass> classes = busiest_classes(board, query);
  const Search search{query};
  Pager<const NodeAccount*> pager{query, most_matrix_rows};
  each_node(board.mirror(), query.text("cluster"),
            [&](const ClusterState&, LinkReader&, const NodeAccount& node) {
              if (search.finds(node.spec->name)) {
                pager.offer({.name = node.spec->name.c_str()}, &node);
              }
            });
  Json json = pager.page(board, [&](const NodeAccount* node) {
    ClusterState& state = board.mirror().cluster(node->spec->cluster);
    Json cards = Json::array();
    for (std::size_t card = 0; card < node->cards.size(); ++card) {
      cards.push_back(
          {{"name", node->spec->cards[card].name}, {"booked", json_of(node->cards[card].share)}});
    }
    Json cells = Json::array();
    for (const RequestClass& one : classes) {
      cells.push_back(cell_json(state.find_on(*one.example, *node)));
    }
    return Json{{"node", node->spec->name},
                {"cluster", state.name},
                {"cards", std::move(cards)},
                {"cells", std::move(cells)}};
  });
  Json& columns = json["classes"] = Json::array();
  for (const RequestClass& one : classes) {
    columns.push_back({{"asked", debug::demand_text(one.example->demand)},
                       {"example", one.example->key.name},
                       {"jobs", one.jobs},
                       {"waiting_jobs", one.waiting_jobs}});
  }
  return json;
}

}  // namespace weir::view
