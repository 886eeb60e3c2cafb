// `POST /v1/events`: what a caller may send, and what it is told.
#pragma once

#include <memory>
#include <variant>

#include "connectors/http/access.hpp"
#include "connectors/http/inbox.hpp"

namespace weir::http {

/// Refuses what no state could make acceptable. The engine judges the rest, the caller's pool too.
std::variant<Post, Response> post_of(const Request& request, const Caller& caller,
                                     std::shared_ptr<Responder> responder);

}  // namespace weir::http
