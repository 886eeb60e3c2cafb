#include "connectors/http/streams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace weir::http {
namespace {

constexpr std::size_t stream_backlog = std::size_t{256} * 1024;
constexpr std::size_t bytes_at_once = std::size_t{64} * 1024;

std::size_t end_of(const view::Board& board) {
  return board.forgotten_decisions() + board.decisions().size();
}

std::string gap(const view::Board& board) {
  return fmt::format("event: gap\ndata: {{\"until\":{}}}\n\n", board.decisions_known_after());
}

}  // namespace

void Streams::add(const view::Board& board, const view::Query& query,
                  const std::shared_ptr<Responder>& responder) {
  streams_.remove_if([](const Stream& stream) { return !stream.responder->wanted(); });
  const bool pool_is_full =
      !query.scope.empty() &&
      std::cmp_greater_equal(std::ranges::count(streams_, query.scope, &Stream::scope),
                             most_streams_of_a_pool);
  if (pool_is_full || streams_.size() >= most_streams) {
    responder->send(
        refusal(Code::too_many, fmt::format("the limit of {} streams{} is reached",
                                            pool_is_full ? most_streams_of_a_pool : most_streams,
                                            pool_is_full ? " for pool " + query.scope : "")));
    return;
  }
  const auto given = query.number("after", 0, std::numeric_limits<std::int64_t>::max());
  const std::uint64_t after = std::min<std::uint64_t>(given.value_or(board.tick()), board.tick());
  const auto first = std::ranges::upper_bound(board.decisions(), after, {}, &view::Announced::tick);
  streams_.push_back(
      {responder, query.scope, view::DecisionFilter{query},
       board.forgotten_decisions() + static_cast<std::size_t>(first - board.decisions().begin())});
  responder->stream(fmt::format("retry: 1000\nid: {}\n\n{}", after,
                                after < board.decisions_known_after() ? gap(board) : ""));
}

Streams::Rest Streams::pump(const view::Board& board) {
  streams_.remove_if([](const Stream& stream) { return !stream.responder->wanted(); });
  Rest rest = Rest::nothing;
  for (Stream& stream : streams_) {
    const bool has_room = stream.responder->backlog() < stream_backlog;
    if (has_room) {
      advance(board, stream);
    }
    if (stream.next < end_of(board) && rest != Rest::ready) {
      rest = has_room ? Rest::ready : Rest::held_up;
    }
  }
  return rest;
}

/// A tick's number follows as the id once all of the tick has been sent.
void Streams::advance(const view::Board& board, Stream& stream) {
  std::string text;
  if (stream.next < board.forgotten_decisions()) {
    stream.next = board.forgotten_decisions();
    text = gap(board);
  }
  const std::deque<view::Announced>& all = board.decisions();
  std::optional<std::uint64_t> whole;
  for (; stream.next < end_of(board) && text.size() < bytes_at_once; ++stream.next) {
    const std::size_t index = stream.next - board.forgotten_decisions();
    if (stream.filter.takes(all[index])) {
      text += "data: " + view::decision_line(board, all[index]) + "\n\n";
    }
    if (index + 1 == all.size() || all[index + 1].tick != all[index].tick) {
      whole = all[index].tick;
    }
  }
  if (whole) {
    text += fmt::format("id: {}\n\n", *whole);
  }
  if (!text.empty()) {
    stream.responder->stream(std::move(text));
  }
}

void Streams::end_all() {
  for (const Stream& stream : std::exchange(streams_, {})) {
    stream.responder->end_stream();
  }
}

}  // namespace weir::http
