#include "connectors/http/posting.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <ranges>

#include "codec/event_codec.hpp"
#include "codec/text.hpp"
#include "core/model/lookup.hpp"
#include "debug/trail.hpp"
#include "runtime/intake.hpp"
#include "view/answers.hpp"

namespace weir::http {
namespace {

constexpr std::size_t most_decisions_told = 100;

/// The tick, and what it decided about the event's job or node.
Response receipt(const view::Board& board, const Event& event) {
  view::Query about{.scope = event.scope};
  if (const JobKey job = job_of(event); !job.name.empty()) {
    about.parameters = {{"job", job.name}, {"run", job.run}};
  } else if (const std::string node = debug::node_of(event); !node.empty()) {
    about.parameters = {{"node", node}};
  }
  const view::DecisionFilter filter{about};
  view::Json json = view::stamped(board);
  view::Json& decisions = json["decisions"] = view::Json::array();
  for (const view::Announced& one :
       std::ranges::equal_range(board.decisions(), board.tick(), {}, &view::Announced::tick)) {
    if (about.parameters.empty() || decisions.size() == most_decisions_told) {
      break;
    }
    if (filter.takes(one) && !std::holds_alternative<Reject>(one.decision.payload)) {
      decisions.push_back(view::Json::parse(view::decision_line(board, one)));
    }
  }
  return {.body = debug::json_text(json, -1) + '\n'};
}

bool oversteps(const view::Board& board, const Event& event) {
  const auto* submit = std::get_if<Submit>(&event.payload);
  const auto* live = lookup(board.live_jobs(), job_of(event));
  return (live != nullptr && !pool_within((*live)->pool, event.scope)) ||
         (submit != nullptr && !submit->job->pool.empty() &&
          !pool_within(submit->job->pool, event.scope));
}

}  // namespace

std::variant<Post, Response> post_of(const Request& request, const Caller& caller,
                                     std::shared_ptr<Responder> responder) {
  const std::string type = lower_case(request.header("content-type"));
  // A form or a plain text is what a page may send anywhere without asking first.
  if (request.headers.contains("origin") && !type.starts_with("application/json")) {
    return refusal(Code::wrong_type, "a browser must send the type application/json");
  }
  if (request.headers.contains("content-encoding")) {
    return refusal(Code::wrong_type, "the body must not be compressed");
  }
  const bool binary = type.find("protobuf") != std::string::npos;
  auto decoded = decode_event(request.body, binary ? Format::protobuf : Format::json);
  if (const auto* reject = std::get_if<Reject>(&decoded)) {
    return refusal(
        Code::bad_request,
        absl::StrReplaceAll(reject->message, {{"kafka.format is", "the Content-Type stands for"}}),
        reject->field);
  }
  auto event = std::make_shared<Event>(std::get<Event>(std::move(decoded)));
  if (std::holds_alternative<std::monostate>(event->payload)) {
    return refusal(Code::bad_request, "the event has no payload, such as `submit`");
  }
  if (!caller.pool.empty() && !open_to_teams(*event)) {
    return refusal(Code::forbidden,
                   fmt::format("token {} is bound to pool {}: it may send only submit, cancel, "
                               "rollback, load and ping",
                               in_quotes(caller.token), caller.pool),
                   payload_name(*event));
  }
  event->scope = caller.pool;
  const std::string sender =
      caller.token.empty() ? "over HTTP" : "with token " + in_quotes(caller.token);
  return Post{{.origin = {sender, Origin::posted}, .bytes = request.body, .event = event},
              std::move(responder),
              [event](const view::Board& board, const std::optional<Reject>& reject) {
                return reject ? refusal(oversteps(board, *event) ? Code::forbidden : Code::rejected,
                                        reject->message, reject->field)
                              : receipt(board, *event);
              }};
}

}  // namespace weir::http
