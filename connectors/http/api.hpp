// The routes that schemas/openapi.yaml describes, and the dashboard's files.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "connectors/http/access.hpp"
#include "connectors/http/inquest.hpp"
#include "connectors/http/server.hpp"
#include "connectors/http/window.hpp"

namespace weir::http {

class Api final : public Handler {
 public:
  /// Throws InputError.
  Api(const HttpConfig& config, std::list<Window>& windows, Meters& meters, JournalOpener open);

  std::optional<Response> screen(const Request& head) override;
  void handle(const Request& request, std::shared_ptr<Responder> responder) override;
  void note(const Request& request, Code code) override;

 private:
  enum class Need : std::uint8_t {
    nothing,
    token,
    whole_shard,  // A token that is bound to no pool.
    writing
  };
  struct Call;
  struct Route {
    std::string_view method;
    std::string_view path;  // "/v1/jobs/{name}".
    Need need = Need::token;
    std::vector<std::string_view> parameters;
    std::function<void(const Call&)> serve;
  };
  struct Call {
    const Request& request;
    const Route* route = nullptr;
    Caller caller;
    view::Query query;
    Window* window = nullptr;  // Of a route that has the parameter `shard`. This process owns it.
    std::shared_ptr<Responder> responder;
  };

  void add_process_routes();
  void add_shard_routes();
  /// Puts what stands for `{...}` in `name`.
  [[nodiscard]] const Route* route_of(const Request& request, std::string& name) const;
  /// Fills the call in, or refuses it.
  std::optional<Response> prepare(Call& call);
  std::optional<Response> authorise(Call& call) const;
  std::optional<Response> find_window(Call& call);

  [[nodiscard]] Response status(const Caller& caller) const;
  [[nodiscard]] Response readiness() const;
  void scrape(const std::shared_ptr<Responder>& responder);

  Doorkeeper doorkeeper_;
  std::list<Window>& windows_;
  Meters& meters_;
  Inquest inquest_;
  std::vector<Route> routes_;
};

}  // namespace weir::http
