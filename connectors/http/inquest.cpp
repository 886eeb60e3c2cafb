#include "connectors/http/inquest.hpp"

#include <fmt/format.h>

#include "codec/text.hpp"
#include "view/census.hpp"

namespace weir::http {
namespace {

constexpr std::int64_t usual_places = 5;
constexpr std::int64_t most_places = 1'000;

bool too_large_to_reopen(view::Board& board) {
  const view::JobCensus jobs = view::count_jobs(board, "");
  return board.mirror().ledger().node_count() > most_nodes_reopened ||
         jobs.running_tasks + jobs.starting_tasks + std::ssize(board.live_jobs()) >
             most_tasks_reopened;
}

}  // namespace

std::function<Response(const debug::Explanation&)> explanation_writer(const view::Query& query) {
  constexpr auto formats = std::to_array<std::string_view>({"json", "text"});
  const bool in_json = query.choice("format", formats).value_or(0) == 0;
  const auto places =
      static_cast<std::size_t>(query.number("places", 1, most_places).value_or(usual_places));
  return [=](const debug::Explanation& explanation) {
    return in_json ? Response{.body = explanation_json(explanation, places) + '\n'}
                   : Response{.body = explanation_text(explanation, places) + '\n',
                              .type = "text/plain; charset=utf-8"};
  };
}

void Inquest::explain(const Config& shard, view::Board& board, const view::Query& query,
                      const std::shared_ptr<Responder>& responder) {
  const std::optional<DecisionId> id = debug::decision_id_in(query.name);
  if (!id) {
    throw view::BadQuery{"id", in_quotes(query.name) + " is not a decision's id, such as 17-0"};
  }
  const auto write = explanation_writer(query);
  if (too_large_to_reopen(board)) {
    responder->send(refusal(
        Code::conflict,
        fmt::format("the shard has over {} nodes or {} tasks and jobs, too many for its owner to "
                    "reopen; run `weir explain {} --config FILE`",
                    most_nodes_reopened, most_tasks_reopened, query.name)));
    return;
  }
  if (busy_.exchange(true)) {
    responder->send(refusal(Code::too_many, "another decision is being reopened; try again"));
    return;
  }
  const std::scoped_lock lock{mutex_};
  thread_ = std::jthread{[=, this](const std::stop_token& stop) {
    Response response;
    try {
      response = write(debug::explain_decision(*open_(shard, stop), *id));
    } catch (const debug::NotInJournal& missing) {
      response = refusal(Code::not_found, missing.what());
    } catch (const std::exception& error) {
      response =
          refusal(Code::unavailable, fmt::format("cannot read the journal: {}", error.what()));
    }
    busy_ = false;
    responder->send(std::move(response));
  }};
}

}  // namespace weir::http
