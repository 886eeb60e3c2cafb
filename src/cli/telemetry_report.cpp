#include "cli/telemetry_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/terminal.hpp"
#include "codec/event_codec.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "telemetry/formats.hpp"

namespace weir {
namespace {

constexpr std::size_t examples_printed = 8;
constexpr std::size_t readings_printed = 100;

template <typename... Values>
void keep_newer(std::tuple<Values&...> kept, std::tuple<const Values&...> newer) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    ((std::get<Index>(kept) =
          std::get<Index>(newer) ? std::get<Index>(newer) : std::get<Index>(kept)),
     ...);
  }(std::index_sequence_for<Values...>{});
}

template <typename Part>
Part& part_named(std::vector<Part>& parts, const std::string& name) {
  const auto place = std::ranges::lower_bound(parts, name, {}, &Part::name);
  return place != parts.end() && place->name == name ? *place : *parts.insert(place, Part{name});
}

class Phrases {
 public:
  template <typename Value, typename Text>
  Phrases& add(const std::optional<Value>& value, std::string_view label, Text text) {
    if (value) {
      all_ += fmt::format("{}{}{}", all_.empty() ? "" : ", ", label, text(*value));
    }
    return *this;
  }

  template <typename Value>
  Phrases& add(const std::optional<Value>& value, std::string_view label) {
    return add(value, label, [](Value one) { return to_text(one); });
  }

  Phrases& health(std::optional<bool> healthy) {
    return add(healthy, "", [](bool well) { return well ? "healthy" : "UNHEALTHY"; });
  }

  [[nodiscard]] const std::string& text() const { return all_; }

 private:
  std::string all_;
};

void add_reading_rows(const Sample& sample, Rows& rows) {
  const auto add = [&](const std::string& part, const Phrases& phrases) {
    if (!phrases.text().empty()) {
      rows.push_back({sample.node.empty() ? "shared" : sample.node, part, phrases.text()});
    }
  };
  add("host", Phrases{}
                  .add(sample.cpu_used, "cores ")
                  .add(sample.memory_used, "memory ")
                  .add(sample.pressure.cpu, "stalled for CPU ", percent_text)
                  .add(sample.pressure.memory, "for memory ", percent_text)
                  .add(sample.pressure.io, "for I/O ", percent_text));
  for (const LinkSample& link : sample.links) {
    add("link " + link.name, Phrases{}
                                 .add(link.used, "bits a second ")
                                 .add(link.loss, "loss ", percent_text)
                                 .add(link.delay, "delay ")
                                 .add(link.queue, "backlog ")
                                 .health(link.healthy));
  }
  for (const CardSample& card : sample.cards) {
    add("card " + card.name,
        Phrases{}.add(card.utilization, "busy ", percent_text).health(card.healthy));
  }
}

void print_rows(Rows rows, std::size_t most, std::string_view sides) {
  const std::size_t more = rows.size() - std::min(rows.size(), most);
  rows.resize(rows.size() - more);
  for (const std::string& line : aligned(rows, sides)) {
    print_line(line);
  }
  if (more > 0) {
    print_line(fmt::format("  and {} more, which --json lists", more));
  }
}

}  // namespace

void TelemetryFindings::add(const std::vector<Event>& samples) {
  for (const Event& event : samples) {
    const auto& sample = std::get<Sample>(event.payload);
    Event& last =
        latest.try_emplace(sample.node, Event{.payload = Sample{sample.node}}).first->second;
    last.time = std::max(last.time, event.time);
    const auto of_host = [](auto& one) {
      return std::tie(one.cpu_used, one.memory_used, one.pressure.cpu, one.pressure.memory,
                      one.pressure.io);
    };
    const auto of_link = [](auto& one) {
      return std::tie(one.used, one.loss, one.delay, one.healthy, one.queue);
    };
    const auto of_card = [](auto& one) { return std::tie(one.utilization, one.healthy); };
    auto& kept = std::get<Sample>(last.payload);
    keep_newer(of_host(kept), of_host(sample));
    for (const LinkSample& link : sample.links) {
      keep_newer(of_link(part_named(kept.links, link.name)), of_link(link));
    }
    for (const CardSample& card : sample.cards) {
      keep_newer(of_card(part_named(kept.cards, card.name)), of_card(card));
    }
  }
}

bool TelemetryFindings::sound() const {
  const auto& seen = tally.entries();
  return failures.empty() && !seen.contains(telemetry::Fate::unreadable) &&
         (seen.contains(telemetry::Fate::understood) ||
          seen.contains(telemetry::Fate::first_count));
}

void print_findings(const TelemetryFindings& findings, bool matched) {
  print_line(fmt::format("{}, as {}: {} message{}", findings.source,
                         telemetry::name_of(findings.format), findings.messages,
                         findings.messages == 1 ? "" : "s"));
  for (const std::string& failure : findings.failures) {
    print_line("Failed: " + failure);
  }
  Rows readings;
  for (const auto& [node, event] : findings.latest) {
    add_reading_rows(std::get<Sample>(event.payload), readings);
  }
  print_line("");
  print_line(readings.empty() ? "No readings"
             : matched        ? "Readings"
                              : "Readings, if these names are registered (--fleet checks that)");
  print_rows(std::move(readings), readings_printed, "");
  for (const auto& [fate, entry] : findings.tally.entries()) {
    print_line("");
    print_line(fate == telemetry::Fate::understood
                   ? fmt::format("Understood {}", entry.count)
                   : fmt::format("{} {}: {}",
                                 fate == telemetry::Fate::first_count ? "Kept" : "Ignored",
                                 entry.count, telemetry::text_for(fate).reason));
    Rows rows;
    for (const auto& [example, count] : entry.examples) {
      rows.push_back({std::to_string(count), printable(example, limits::text_bytes)});
    }
    print_rows(std::move(rows),
               fate == telemetry::Fate::understood ? readings_printed : examples_printed, ">");
  }
}

void print_findings_json(const TelemetryFindings& findings) {
  const auto text = [](const std::string& given) { return printable(given, limits::text_bytes); };
  Json json{{"source", text(findings.source)}, {"format", telemetry::name_of(findings.format)},
            {"messages", findings.messages},   {"failures", Json::array()},
            {"readings", Json::array()},       {"outcomes", Json::object()}};
  for (const std::string& failure : findings.failures) {
    json["failures"].push_back(text(failure));
  }
  for (const auto& [node, event] : findings.latest) {
    json["readings"].push_back(Json::parse(encode_event(event, Format::json)));
  }
  for (const auto& [fate, entry] : findings.tally.entries()) {
    Json examples = Json::object();
    for (const auto& [example, count] : entry.examples) {
      examples[text(example)] = count;
    }
    const auto& [name, reason] = telemetry::text_for(fate);
    json["outcomes"][std::string{name}] = {
        {"count", entry.count}, {"reason", reason}, {"examples", std::move(examples)}};
  }
  print_json(json, -1);
}

}  // namespace weir
