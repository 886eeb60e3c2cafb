#include "telemetry/locate.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <vector>

#include "codec/http_settings.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir::telemetry {
namespace {

using Result = std::variant<Whereabouts, Astray>;
using Keys = std::initializer_list<std::string_view>;

/// The host of "n1:9100", or of "http://user@n1:9100/metrics".
std::string host_in(std::string_view address) {
  if (const std::size_t scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
  }
  address = address.substr(0, address.find('/'));
  address.remove_prefix(address.rfind('@') + 1);
  const bool bare_ipv6 = !address.starts_with('[') && std::ranges::count(address, ':') > 1;
  return bare_ipv6 ? std::string{address} : host_of(address);
}

class Locator {
 public:
  Locator(const Point& point, const MetricRule& rule, const Envelope& envelope,
          const TelemetrySource& source, const Atlas* atlas)
      : point_(point), rule_(rule), envelope_(envelope), source_(source), atlas_(atlas) {}

  Result run() {
    const bool of_link = rule_.signal <= Signal::up;
    const std::string part{of_link ? first_of({"device", "interface", "interface_name"})
                           : rule_.signal <= Signal::fault ? first_of({"gpu", "index"})
                                                           : first_of({"cpu"})};
    // Telegraf's totals would count everything twice.
    if (part == "all" || part == "cpu-total") {
      return Astray{Fate::other_labels, point_.name};
    }
    if (of_link) {
      if (std::optional<Result> port = switch_port(part)) {
        return *std::move(port);
      }
    }
    if (std::optional<Astray> astray = find_node()) {
      return *std::move(astray);
    }
    if (of_link) {
      return own_link(part);
    }
    return rule_.signal <= Signal::fault ? card(part) : Whereabouts{{name_}, part};
  }

 private:
  /// The rule's own label comes before the usual ones.
  [[nodiscard]] std::string_view first_of(Keys keys) const {
    return rule_.label.empty() ? any_of(keys) : point_.label(rule_.label);
  }

  [[nodiscard]] std::string_view any_of(Keys keys) const {
    for (const std::string_view key : keys) {
      if (const std::string_view value = point_.label(key); !value.empty()) {
        return value;
      }
    }
    return {};
  }

  [[nodiscard]] std::string_view uuid() const { return any_of({"UUID", "uuid"}); }

  /// The best first. A collector's own name counts only if it has scraped no other machine.
  [[nodiscard]] std::vector<std::string> host_names() const {
    if (!envelope_.node.empty()) {
      return {std::string{envelope_.node}};
    }
    std::vector<std::string> names;
    const auto add = [&](std::string_view name) {
      if (!name.empty()) {
        names.emplace_back(name);
      }
    };
    if (!source_.host_label.empty()) {
      add(point_.label(source_.host_label));
      add(host_in(point_.label(source_.host_label)));
      return names;
    }
    add(any_of({"k8s.node.name", "node", "kubernetes_node", "nodename"}));
    if (!names.empty()) {
      return names;
    }
    // dcgm-exporter may give its pod's name here.
    add(any_of({"Hostname", "hostname"}));
    const bool of_gnmi = !point_.label("interface_name").empty();
    const std::string_view given =
        of_gnmi ? any_of({"source", "instance"})
                : any_of({"instance", "server.address", "url", "service.instance.id"});
    const std::string_view address = given.empty() ? envelope_.address : given;
    const std::string host = host_in(address);
    const bool local = (host.empty() && names.empty()) || is_loopback(host) || is_any_address(host);
    // An instance's id that has no port is no address.
    const bool mere_id = !given.empty() && given == point_.label("service.instance.id") &&
                         given.find(':') == std::string_view::npos;
    if (local || mere_id) {
      add(any_of({"host", "host.name"}));
      add(envelope_.key);
    }
    if (source_.hosts.contains(std::string{address})) {
      add(address);
    }
    add(host);
    return names;
  }

  std::optional<Astray> find_node() {
    const std::vector<std::string> names = host_names();
    if (atlas_ != nullptr && envelope_.node.empty() && !uuid().empty()) {
      node_ = atlas_->holder_of(uuid());
    }
    for (const std::string& name : names) {
      const std::string* mapped = lookup(source_.hosts, name);
      if (atlas_ != nullptr && node_ == nullptr) {
        node_ = atlas_->host(mapped != nullptr ? *mapped : name);
      } else if (atlas_ == nullptr && (mapped != nullptr || name_.empty())) {
        name_ = printable(mapped != nullptr ? *mapped : name, limits::name_bytes);
      }
    }
    if (node_ != nullptr) {
      name_ = node_->name;
    }
    if (!name_.empty()) {
      return std::nullopt;
    }
    return names.empty() ? Astray{Fate::no_host, point_.name}
                         : Astray{Fate::unknown_host, names.front()};
  }

  /// None if the point is not a switch's, or if the switch may itself be a node.
  std::optional<Result> switch_port(const std::string& interface) {
    const std::string device = host_in(point_.label("source"));
    if (device.empty() || !envelope_.node.empty() ||
        (point_.label("interface_name").empty() && !source_.ports.contains({device, interface}))) {
      return std::nullopt;
    }
    const std::string port = fmt::format("{}/{}", device, interface);
    const PortTarget* mapped = lookup(source_.ports, std::pair{device, interface});
    const PortTarget target = mapped != nullptr ? *mapped : PortTarget{.link = port};
    if (atlas_ == nullptr) {
      return Whereabouts{{target.node, Part::link, printable(target.link, limits::name_bytes)},
                         port};
    }
    if (const auto rate = target.node.empty() ? atlas_->shared_link(target.link) : std::nullopt) {
      return Whereabouts{{"", Part::link, target.link}, port, *rate};
    }
    if (const NodeSpec* node = atlas_->node(target.node)) {
      if (const auto index = index_of(node->links, target.link)) {
        return Whereabouts{{node->name, Part::link, target.link}, port, node->links[*index].rate};
      }
    }
    if (mapped == nullptr && !find_node()) {
      return std::nullopt;
    }
    return Astray{Fate::unknown_link, port};
  }

  [[nodiscard]] std::string renamed(const std::string& name) const {
    const std::string* other = lookup(source_.rename, name);
    return other != nullptr ? *other : name;
  }

  /// Bonds, VLANs and veths count a link's bytes again, and are left out by not being registered.
  [[nodiscard]] Result own_link(const std::string& device) const {
    const std::string_view port = point_.label("port");
    const std::string member =
        port.empty() || rule_.label == "port" ? device : fmt::format("{}/{}", device, port);
    if (node_ == nullptr && !device.empty()) {
      return Whereabouts{{name_, Part::link, printable(renamed(member), limits::name_bytes)},
                         member};
    }
    for (const std::string& name : {renamed(member), renamed(device)}) {
      if (const auto index = node_ != nullptr ? index_of(node_->links, name) : std::nullopt) {
        return Whereabouts{{name_, Part::link, name}, member, node_->links[*index].rate};
      }
    }
    return Astray{Fate::unknown_link, fmt::format("{} of {}", member, name_)};
  }

  [[nodiscard]] const CardSpec* find_card(const std::string& index) const {
    const std::string given{uuid()};
    const auto same = std::ranges::find(node_->cards, given, &CardSpec::uuid);
    if (!given.empty() && same != node_->cards.end()) {
      return &*same;
    }
    for (const std::string& name : {renamed(index), "gpu" + index, "nvidia" + index}) {
      const auto found = index_of(node_->cards, name);
      if (found && !uuids_differ(node_->cards[*found].uuid, given)) {
        return &node_->cards[*found];
      }
    }
    return nullptr;
  }

  [[nodiscard]] Result card(const std::string& index) const {
    const CardSpec guess{
        .name = printable(source_.rename.contains(index) ? renamed(index) : "gpu" + index,
                          limits::name_bytes)};
    const CardSpec* card = node_ != nullptr ? find_card(index) : &guess;
    if (card == nullptr) {
      return Astray{Fate::unknown_card,
                    fmt::format("GPU {} of {}", index.empty() ? uuid() : index, name_)};
    }
    if (rule_.signal > Signal::pcie_tx_bytes) {
      return Whereabouts{{name_, Part::card, card->name}, std::string{point_.label("GPU_I_ID")}};
    }
    // Each slice of a card repeats the whole card's traffic, so they are all one member.
    if (node_ == nullptr) {
      return Whereabouts{{name_, Part::link, card->name + "-pcie"}, card->name};
    }
    for (const std::string& name : card->path) {
      const auto own = index_of(node_->links, name);
      if (own && lower_case(name).find("pci") != std::string::npos) {
        return Whereabouts{{name_, Part::link, name}, card->name, node_->links[*own].rate};
      }
    }
    return Astray{Fate::unknown_link, fmt::format("the PCIe link of {} of {}", card->name, name_)};
  }

  const Point& point_;
  const MetricRule& rule_;
  const Envelope& envelope_;
  const TelemetrySource& source_;
  const Atlas* atlas_;
  const NodeSpec* node_ = nullptr;  // Stays null with no atlas.
  std::string name_;                // Of the node.
};

}  // namespace

Result locate(const Point& point, const MetricRule& rule, const Envelope& envelope,
              const TelemetrySource& source, const Atlas* atlas) {
  return Locator{point, rule, envelope, source, atlas}.run();
}

}  // namespace weir::telemetry
