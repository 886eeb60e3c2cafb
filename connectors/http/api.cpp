#include "connectors/http/api.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "codec/text.hpp"
#include "connectors/http/assets.hpp"
#include "connectors/http/posting.hpp"
#include "core/model/lookup.hpp"

namespace weir::http {
namespace {

using view::Json;

constexpr auto stance_names = std::to_array<std::string_view>({"RESTORING", "STANDBY", "OWNER"});

Response in_json(const Json& json, Code code = Code::ok) {
  return {code, debug::json_text(json, -1) + '\n'};
}

Response asset_named(const std::string& name, const Request& request) {
  static const std::map<std::string, std::string> types{{".css", "text/css"},
                                                        {".html", "text/html; charset=utf-8"},
                                                        {".js", "text/javascript"},
                                                        {".svg", "image/svg+xml"},
                                                        {".yaml", "application/yaml"}};
  const auto asset = std::ranges::find(assets(), name, &Asset::name);
  if (asset == assets().end()) {
    return refusal(Code::not_found, "there is no file " + in_quotes(name));
  }
  const std::string tag = fmt::format("\"{:x}\"", std::hash<std::string_view>{}(asset->bytes));
  const bool known = request.header("if-none-match") == tag;
  return {known ? Code::not_modified : Code::ok,
          known ? "" : std::string{asset->bytes},
          types.at(name.substr(name.rfind('.'))),
          {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

/// Empty where it is not known, or names this process itself, as after its own restart.
std::string other_owner(const Window& window, const Standing& standing) {
  return standing.stance == Stance::standby && standing.owner != window.address() ? standing.owner
                                                                                  : "";
}

Json shard_json(const Window& window) {
  const Standing standing = window.standing();
  const std::string owner =
      standing.stance == Stance::owner ? window.address() : other_owner(window, standing);
  return {{"name", window.name()},
          {"role", view::name_in(stance_names, standing.stance)},
          {"owner", owner.empty() ? Json{} : Json(owner)},
          {"stalled", standing.stalled},
          {"shadow_of", debug::json_of(window.config().shadow.of)},
          {"epoch", standing.epoch},
          {"tick", standing.tick}};
}

Response not_the_owner(const Window& window, const Standing& standing, const Request& request) {
  const std::string owner = other_owner(window, standing);
  if (owner.empty()) {
    Response response = refusal(
        Code::unavailable,
        standing.stance == Stance::restoring
            ? fmt::format("this process is still reading the journal of shard '{}'", window.name())
            : fmt::format("this process is a standby of shard '{}', and knows of no owner that "
                          "serves HTTP",
                          window.name()));
    response.headers = {{"Retry-After", "1"}};
    return response;
  }
  Response response =
      in_json({{"error", fmt::format("this process is a standby; the owner of shard '{}' is at {}",
                                     window.name(), owner)},
               {"owner", owner}},
              Code::redirect);
  response.headers = {{"Location", owner + request.target}};
  return response;
}

}  // namespace

Api::Api(const HttpConfig& config, std::list<Window>& windows, Meters& meters, JournalOpener open)
    : doorkeeper_(config), windows_(windows), meters_(meters), inquest_(std::move(open)) {
  add_process_routes();
  add_shard_routes();
}

void Api::add_process_routes() {
  const auto add = [&](std::string_view path, Need need, std::function<Response(const Call&)> get) {
    routes_.push_back({"GET", path, need, {}, [get = std::move(get)](const Call& call) {
                         call.responder->send(get(call));
                       }});
  };
  add("/", Need::nothing, [](const Call& call) { return asset_named("index.html", call.request); });
  add("/static/{name}", Need::nothing,
      [](const Call& call) { return asset_named(call.query.name, call.request); });
  add("/healthz", Need::nothing, [](const Call&) { return in_json({{"alive", true}}); });
  add("/readyz", Need::nothing, [this](const Call&) { return readiness(); });
  add("/v1/openapi.yaml", Need::nothing,
      [](const Call& call) { return asset_named("openapi.yaml", call.request); });
  add("/v1/status", Need::token, [this](const Call& call) { return status(call.caller); });
  routes_.push_back({"GET", "/metrics", Need::whole_shard, {}, [this](const Call& call) {
                       scrape(call.responder);
                     }});
}

void Api::add_shard_routes() {
  using Names = std::vector<std::string_view>;
  const auto add = [&](Route route) {
    route.parameters.emplace_back("shard");
    routes_.push_back(std::move(route));
  };
  const auto read = [&](std::string_view path, Names parameters, auto answer) {
    add({"GET", path, Need::token, std::move(parameters), [answer](const Call& call) {
           call.window->read(call.responder,
                             [answer, query = call.query, to = call.responder](view::Board& board) {
                               to->send(answer(board, query));
                             });
         }});
  };
  using Answer = Json (*)(view::Board&, const view::Query&);
  const auto show = [&](std::string_view path, Names parameters, Answer answer) {
    read(path, std::move(parameters), [answer](view::Board& board, const view::Query& query) {
      return in_json(answer(board, query));
    });
  };
  const auto list = [&](std::string_view path, Names parameters, Answer answer) {
    parameters.insert(parameters.end(), {"limit", "cursor"});
    show(path, std::move(parameters), answer);
  };
  show("/v1/overview", {}, view::overview);
  list("/v1/jobs", {"job", "state", "reason", "pool", "node", "search", "sort"}, view::list_jobs);
  show("/v1/jobs/{name}", {"run"}, view::show_job);
  read("/v1/jobs/{name}/explanation", {"run", "task", "places", "format"},
       [](view::Board& board, const view::Query& query) {
         return explanation_writer(query)(view::explain_job(board, query));
       });
  list("/v1/nodes", {"cluster", "state", "label", "search", "sort"}, view::list_nodes);
  show("/v1/nodes/{name}", {}, view::show_node);
  list("/v1/cards", {"cluster", "node", "state", "kind", "model", "search"}, view::list_cards);
  list("/v1/links", {"cluster", "node", "condition", "search", "sort"}, view::list_links);
  show("/v1/links/{name}", {"node"}, view::show_link);
  list("/v1/pools", {"pool"}, view::list_pools);
  list("/v1/loans", {"cluster", "state", "search"}, view::list_loans);
  list("/v1/rentals", {"search"}, view::list_rentals);
  list("/v1/forecasts", {"node", "job", "search"}, view::list_forecasts);
  list("/v1/migrations", {"state", "job", "node"}, view::list_migrations);
  show("/v1/migrations/{id}", {}, view::show_migration);
  list("/v1/matrix", {"cluster", "search", "job", "classes"}, view::capacity_matrix);
  show("/v1/heatmap", {"cluster"}, view::heat_map);
  list("/v1/decisions", {"job", "run", "node", "pool", "kind"}, view::list_decisions);
  add({"GET",
       "/v1/decisions/{id}/explanation",
       Need::whole_shard,
       {"places", "format"},
       [this](const Call& call) {
         call.window->read(call.responder, [this, window = call.window, query = call.query,
                                            to = call.responder](view::Board& board) {
           inquest_.explain(window->config(), board, query, to);
         });
       }});
  add({"GET",
       "/v1/stream",
       Need::token,
       {"job", "run", "node", "pool", "kind", "after"},
       [](const Call& call) {
         view::Query query = call.query;
         if (const std::string* last = lookup(call.request.headers, "last-event-id")) {
           query.parameters["after"] = *last;
         }
         call.window->stream(std::move(query), call.responder);
       }});
  add({"POST", "/v1/events", Need::writing, {}, [](const Call& call) {
         auto post = post_of(call.request, call.caller, call.responder);
         if (call.window->config().shadow.of) {
           call.responder->send(refusal(
               Code::conflict, "a shadow acts on nothing; post to the shard that it watches"));
         } else if (auto* refused = std::get_if<Response>(&post)) {
           call.responder->send(std::move(*refused));
         } else {
           call.window->post(std::get<Post>(std::move(post)));
         }
       }});
}

const Api::Route* Api::route_of(const Request& request, std::string& name) const {
  const std::vector<std::string> given = request.segments();
  const auto found = std::ranges::find_if(routes_, [&](const Route& route) {
    const std::vector<std::string> wanted =
        absl::StrSplit(std::string{route.path}, '/', absl::SkipEmpty{});
    name.clear();
    return std::ranges::equal(wanted, given, [&](const std::string& one, const std::string& other) {
      name = one.starts_with('{') ? other : name;
      return one.starts_with('{') || one == other;
    });
  });
  return found != routes_.end() && request.target.starts_with('/') ? &*found : nullptr;
}

std::optional<Response> Api::prepare(Call& call) {
  call.route = route_of(call.request, call.query.name);
  if (std::optional<Response> refused = authorise(call)) {
    return refused;
  }
  if (call.route == nullptr) {
    std::vector<std::string_view> paths;
    std::ranges::transform(routes_, std::back_inserter(paths), &Route::path);
    return refusal(Code::not_found,
                   fmt::format("there is no such route (in a name, write / as %2F); there are {}",
                               fmt::join(paths, ", ")));
  }
  const Route& route = *call.route;
  if (route.method != call.request.method) {
    Response response =
        refusal(Code::wrong_method, fmt::format("{} takes only {}", route.path, route.method));
    response.headers = {{"Allow", std::string{route.method}}};
    return response;
  }
  if (route.parameters.empty()) {
    return std::nullopt;
  }
  for (auto& [key, value] : call.request.parameters()) {
    if (std::ranges::count(route.parameters, key) == 0) {
      return refusal(Code::bad_request, "unknown parameter; " + suggestion(key, route.parameters),
                     key);
    }
    if (!call.query.parameters.emplace(key, std::move(value)).second) {
      return refusal(Code::bad_request, "is given twice", key);
    }
  }
  call.query.scope = call.caller.pool;
  return find_window(call);
}

std::optional<Response> Api::authorise(Call& call) const {
  const Need need = call.route != nullptr ? call.route->need : Need::token;
  if (need == Need::nothing) {
    return std::nullopt;
  }
  auto admitted = doorkeeper_.admit(call.request);
  if (auto* refused = std::get_if<Response>(&admitted)) {
    return std::move(*refused);
  }
  const Caller& caller = call.caller = std::get<Caller>(std::move(admitted));
  if (need == Need::writing && caller.role == TokenRole::read) {
    return refusal(Code::forbidden, fmt::format("token {} may only read", in_quotes(caller.token)));
  }
  if (need == Need::whole_shard && !caller.pool.empty()) {
    return refusal(Code::forbidden,
                   fmt::format("token {} is bound to pool {}, and this shows the whole shard",
                               in_quotes(caller.token), caller.pool));
  }
  return std::nullopt;
}

/// A shard goes by its full name, or by that in `kafka.shards`.
std::optional<Response> Api::find_window(Call& call) {
  const std::optional<std::string> name = call.query.text("shard");
  std::vector<std::string_view> names;
  for (Window& window : windows_) {
    names.emplace_back(window.name());
    if (name ? window.name() == *name || window.name().ends_with('.' + *name)
             : windows_.size() == 1) {
      call.window = &window;
    }
  }
  if (call.window == nullptr) {
    return refusal(name ? Code::not_found : Code::bad_request,
                   fmt::format("{}; this process has {}",
                               name ? "there is no shard " + in_quotes(*name) : "say which one",
                               fmt::join(names, ", ")),
                   "shard");
  }
  if (const Standing standing = call.window->standing(); standing.stance != Stance::owner) {
    return not_the_owner(*call.window, standing, call.request);
  }
  return std::nullopt;
}

std::optional<Response> Api::screen(const Request& head) {
  Call call{head};
  return prepare(call);
}

/// The shard may have changed hands while the body was on its way.
void Api::handle(const Request& request, std::shared_ptr<Responder> responder) {
  Call call{.request = request, .responder = std::move(responder)};
  if (std::optional<Response> refused = prepare(call)) {
    call.responder->send(*std::move(refused));
  } else {
    call.route->serve(call);
  }
}

void Api::note(const Request& request, Code code) {
  std::string name;
  const Route* route = route_of(request, name);
  meters_.count_request(route != nullptr ? route->path : "none", code);
}

Response Api::status(const Caller& caller) const {
  Json shards = Json::array();
  std::ranges::transform(windows_, std::back_inserter(shards), shard_json);
  return in_json({{"version", WEIR_VERSION},
                  {"token", caller.token.empty() ? Json{} : Json(caller.token)},
                  {"role", to_text(caller.role)},
                  {"pool", caller.pool.empty() ? "/" : caller.pool},
                  {"shards", std::move(shards)}});
}

Response Api::readiness() const {
  Json shards = Json::array();
  std::ranges::transform(windows_, std::back_inserter(shards), shard_json);
  const bool ready = std::ranges::any_of(shards, [](const Json& shard) {
    return shard["role"] == "OWNER" && shard["stalled"] == false;
  });
  return in_json({{"ready", ready}, {"shards", std::move(shards)}},
                 ready ? Code::ok : Code::unavailable);
}

/// Each board that is owned adds its part, and the last to do so answers.
void Api::scrape(const std::shared_ptr<Responder>& responder) {
  const auto parts = std::make_shared<Scrape>();
  const auto left = std::make_shared<std::atomic<int>>(1);
  const auto done = [this, parts, left, responder] {
    if (--*left == 0) {
      responder->send(parts->finish(meters_));
    }
  };
  for (Window& window : windows_) {
    if (window.standing().stance == Stance::owner) {
      ++*left;
      window.read_first(responder, [parts, done, &window](view::Board& board) {
        parts->add(window.name(), board);
        done();
      });
    }
  }
  done();
}

}  // namespace weir::http
