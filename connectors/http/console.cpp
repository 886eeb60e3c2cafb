#include "connectors/http/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <list>
#include <system_error>

#include "connectors/http/api.hpp"
#include "runtime/log.hpp"

namespace weir::http {
namespace {

Address address_of(const HttpConfig& config) {
  return parse_address(config.listen.value_or(std::string{usual_listen}));
}

std::string url_of(const HttpConfig& config, Address address) {
  if (config.advertise) {
    return *config.advertise;
  }
  if (is_any_address(address.host)) {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), HOST_NAME_MAX);
    address.host = name.data();
  }
  return fmt::format("{}://{}", config.tls_key ? "https" : "http", to_text(address));
}

/// Several processes may share a machine without naming an address.
std::unique_ptr<Server> listen(const HttpConfig& config) {
  const Address address = address_of(config);
  try {
    return std::make_unique<Server>(address, config);
  } catch (const std::system_error& error) {
    if (config.listen) {
      throw InputError(error.what());
    }
    return std::make_unique<Server>(Address{address.host, 0}, config);
  }
}

}  // namespace

struct Console::Parts {
  Parts(const Config& config, OpenJournal open_journal)
      : server(listen(config.http)),
        address{address_of(config.http).host, server->port()},
        url(url_of(config.http, address)),
        api(config.http, windows, meters, open_journal) {
    for (Config& shard : shard_configs(config)) {
      windows.emplace_back(std::move(shard), url, meters);
    }
    server->start(api);
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    for (Window& window : windows) {
      window.stop();
    }
    server->stop();
  }

  std::unique_ptr<Server> server;  // Every responder needs it, so it goes last.
  Address address;
  std::string url;
  Meters meters;
  std::list<Window> windows;
  Api api;
};

Console::Console(const Config& config, OpenJournal open_journal) {
  if (config.http.off()) {
    return;
  }
  parts_ = std::make_unique<Parts>(config, open_journal);
  const Address& address = parts_->address;
  const bool moved = !config.http.listen && to_text(address) != usual_listen;
  log(Severity::info,
      fmt::format("the dashboard and the API are at {}{}{}", parts_->url,
                  parts_->url.ends_with(to_text(address)) ? "" : ", on " + to_text(address),
                  moved ? fmt::format(", since {} is taken", usual_listen) : ""));
  if (!is_loopback(address.host) && !config.http.tls_key) {
    log(Severity::warning, "tokens cross the network in the clear; set http.tls_certificate");
  }
}

Console::~Console() = default;

std::string Console::url() const {
  return parts_ ? parts_->url : "";
}

Audience* Console::audience(const std::string& shard) {
  return parts_ ? &*std::ranges::find(parts_->windows, shard, &Window::name) : nullptr;
}

void check_files(const HttpConfig& config) {
  const Doorkeeper doorkeeper{config};
  check_tls(config);
}

std::string local_url(const HttpConfig& config) {
  if (config.off()) {
    throw InputError("http.listen is off, so this Weir has no API");
  }
  return url_of(config, address_of(config));
}

}  // namespace weir::http
