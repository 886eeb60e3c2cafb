#include "telemetry/translator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/limits.hpp"
#include "telemetry/formats.hpp"

namespace weir::telemetry {
namespace {

using namespace std::chrono_literals;

constexpr Duration furthest_ahead = 5min;
constexpr Duration memory = 10min;
/// A code that a series has from its first value within this time of a take-over is no news.
constexpr Duration settling = 1min;

}  // namespace

Translator::Translator(TelemetrySource source, WallTime began, std::size_t examples)
    : source_(std::move(source)), vocabulary_(source_.metrics), began_(began), tally_(examples) {}

Parsed Translator::read(std::string_view bytes, std::string_view place) {
  Parsed parsed = parse(bytes, source_.format, [&](std::string_view name) {
    const bool known = vocabulary_.knows(name);
    if (!known) {
      tally_.note(Fate::unknown_metric, name.substr(0, limits::name_bytes));
    }
    return known;
  });
  if (parsed.faults > 0) {
    // Trying every format is slow, so only the first fault in a tally gets the advice.
    const bool advise = parsed.values == 0 && !tally_.entries().contains(Fate::unreadable);
    if (const auto likely = advise ? likely_format(bytes) : std::nullopt) {
      parsed.first_fault +=
          fmt::format("; it reads as {}, not {}", name_of(*likely), name_of(source_.format));
    }
    tally_.note(Fate::unreadable, fmt::format("{}: {}", place, parsed.first_fault), parsed.faults);
  }
  return parsed;
}

void Translator::take(const Parsed& parsed, const Envelope& envelope, const Atlas* atlas,
                      WallTime now) {
  for (const Point& point : parsed.points) {
    take(point, envelope, atlas, now);
  }
}

void Translator::take(const Point& point, const Envelope& envelope, const Atlas* atlas,
                      WallTime now) {
  const MetricRule* rule = vocabulary_.rule_for(point);
  if (rule == nullptr) {
    return tally_.note(Fate::other_labels, point.name);
  }
  auto found = locate(point, *rule, envelope, source_, atlas);
  if (const auto* astray = std::get_if<Astray>(&found)) {
    return tally_.note(astray->fate, astray->example);
  }
  auto& [subject, member, rate] = std::get<Whereabouts>(found);
  for (const auto& [label, value] : rule->where) {
    member += ' ' + value;
  }
  if (!rule->sum_over.empty()) {
    member += fmt::format(" {}", point.label(rule->sum_over));
  }
  const WallTime at = point.time.value_or(envelope.time);
  if (at > now + furthest_ahead) {
    return tally_.note(Fate::from_the_future, subject.node.empty() ? subject.name : subject.node);
  }
  if (series_ >= series_per_source && !dossiers_.contains(subject)) {
    return tally_.note(Fate::too_many_series, point.name);
  }
  Dossier& dossier = dossiers_[subject];
  const Dossier::Key key = Dossier::key_of(*rule, std::move(member));
  const Dossier::Entry* entry = dossier.find(key);
  if (entry == nullptr && (series_ >= series_per_source || dossier.size() >= series_per_subject)) {
    return tally_.note(Fate::too_many_series, point.name);
  }
  series_ += entry == nullptr ? 1 : 0;
  // The next round of values has begun, so the last one is complete.
  if (entry != nullptr && entry->unsent && at > entry->series.at()) {
    report(subject, dossier);
  }
  Fate fate = dossier.take(key, point, at, *rule, rate);
  if (fate == Fate::understood && rule->signal >= Signal::xid && rule->signal <= Signal::fault) {
    const bool old = atlas != nullptr && atlas->inherited(subject.node) && at < began_ + settling;
    fate = dossier.judge(key, source_.fatal_xids, old);
  }
  unsent_.insert(subject);
  if (fate == Fate::old_fault || fate == Fate::above_line_speed || fate == Fate::saturated) {
    return tally_.note(
        fate,
        fmt::format("{} of {}: {} {}", subject.name,
                    subject.node.empty() ? "the fleet" : subject.node, point.name,
                    fate == Fate::old_fault ? fmt::format("is {}", point.value) : "is left out"));
  }
  tally_.note(fate, point.name);
}

/// A sample names a link or a card once, so a second report of one moment begins another.
Sample& Translator::sample_for(const Subject& subject, WallTime time) {
  std::vector<Sample>& samples = samples_[{time, subject.node}];
  const auto has = [&](const Sample& sample) {
    return sample.links.size() == limits::links_per_node ||
           (subject.part == Part::link ? index_of(sample.links, subject.name)
                                       : index_of(sample.cards, subject.name));
  };
  if (samples.empty() || has(samples.back())) {
    samples.push_back({.node = subject.node});
  }
  return samples.back();
}

void Translator::report(const Subject& subject, Dossier& dossier) {
  dossier.report(subject, sample_for(subject, dossier.at()));
}

void Translator::review(WallTime now) {
  series_ = 0;
  for (auto at = dossiers_.begin(); at != dossiers_.end();) {
    auto& [subject, dossier] = *at;
    if (auto card = subject.part == Part::card ? dossier.review(subject) : std::nullopt) {
      // A later stamp would outdate the true values that are still on their way.
      sample_for(subject, dossier.at() + Duration{1}).cards.push_back(*std::move(card));
    }
    if (!unsent_.contains(subject)) {
      dossier.forget_before(now - memory);
    }
    series_ += dossier.size();
    at = dossier.size() == 0 ? dossiers_.erase(at) : std::next(at);
  }
}

std::vector<Event> Translator::samples() {
  for (const Subject& subject : std::exchange(unsent_, {})) {
    report(subject, dossiers_.at(subject));
  }
  std::vector<Event> events;
  for (auto& [when, samples] : std::exchange(samples_, {})) {
    for (Sample& sample : samples) {
      if (sample != Sample{.node = when.second}) {
        events.push_back({when.first, std::move(sample)});
      }
    }
  }
  return events;
}

}  // namespace weir::telemetry
