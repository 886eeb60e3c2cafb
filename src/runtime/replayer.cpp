#include "runtime/replayer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "codec/decision_codec.hpp"

namespace weir {
namespace {

std::string origin_of(std::uint64_t line) {
  return fmt::format("line {}", line);
}

std::optional<WallTime> time_of(const std::variant<Event, Reject>& content) {
  const auto* event = std::get_if<Event>(&content);
  return event != nullptr ? event->time : std::nullopt;
}

template <typename Payload>
bool is(const std::variant<Event, Reject>& content) {
  const auto* event = std::get_if<Event>(&content);
  return event != nullptr && std::holds_alternative<Payload>(event->payload);
}

bool stamped_by_a_node(const std::variant<Event, Reject>& content) {
  return is<Sample>(content) || is<Report>(content);
}

/// A node with a wrong clock must not fire every timer and make all later lines late.
void reject_if_far_ahead(std::variant<Event, Reject>& content, WallTime clock) {
  const auto time = time_of(content);
  if (time && stamped_by_a_node(content) && *time - clock > max_sample_lead) {
    content = Reject{.field = "time",
                     .message = fmt::format(
                         "the {} is stamped over {} hours ahead of the replay's clock; "
                         "if that much time has passed, put a line with only `time` before it",
                         is<Sample>(content) ? "sample" : "report", max_sample_lead.count())};
  }
}

}  // namespace

Replayer::Replayer(Engine& engine, ReplaySettings settings, Observer observer)
    : engine_(engine), settings_(std::move(settings)), observer_(std::move(observer)) {}

void Replayer::add(std::variant<Event, Reject> content, std::optional<std::uint64_t> line) {
  last_line_ = line.value_or(last_line_ + 1);
  if (origin_) {
    take({last_line_, std::move(content)});
  } else {
    take_before_clock({last_line_, std::move(content)});
  }
}

void Replayer::flush() {
  if (!held_.empty()) {
    start_clock(*time_of(held_.front().content));
  }
  close_tick();
}

void Replayer::take_before_clock(Line line) {
  const auto time = time_of(line.content);
  if (!time && held_.empty()) {
    take(std::move(line));
    return;
  }
  const bool vouches = time && !stamped_by_a_node(line.content);
  held_.push_back(std::move(line));
  const WallTime first = *time_of(held_.front().content);
  if (time && first - *time > max_sample_lead) {
    start_clock(*time);
  } else if (vouches || time.value_or(first) != first || held_.size() > settings_.events_per_tick) {
    start_clock(first);
  }
}

void Replayer::start_clock(WallTime time) {
  // Ticks that had to run before any time was known are stamped with the epoch.
  now_ = last_tick_ == 0 ? time : std::max(now_, time);
  origin_ = now_;
  close_tick();
  for (Line& line : std::exchange(held_, {})) {
    take(std::move(line));
  }
}

void Replayer::take(Line line) {
  reject_if_far_ahead(line.content, now_);
  auto* event = std::get_if<Event>(&line.content);
  const bool has_payload =
      event != nullptr && !std::holds_alternative<std::monostate>(event->payload);
  if (const auto time = time_of(line.content); time && *time > now_) {
    advance_to(*time);
  } else if (has_payload && open_ && open_->events.size() >= settings_.events_per_tick) {
    close_tick();
  }

  OpenTick& tick = open_ ? *open_ : open_.emplace();
  if (has_payload) {
    tick.events.push_back(std::move(*event));
    tick.lines.push_back(line.number);
  } else if (auto* reject = std::get_if<Reject>(&line.content)) {
    reject->origin = origin_of(line.number);
    tick.rejects.add(line.number, std::move(*reject));
  }
}

void Replayer::advance_to(WallTime time) {
  close_tick();
  for (auto due = next_timer(); due && *due < time; due = next_timer()) {
    now_ = std::max(now_, *due);
    open_.emplace();
    close_tick();
  }
  now_ = time;
}

void Replayer::close_tick() {
  OpenTick pings;
  if (settings_.auto_ack && open_) {
    pings = take_pings(*open_);
  }
  run_open_ticks();
  if (!pings.events.empty()) {
    open_ = std::move(pings);
    run_open_ticks();
  }
}

Replayer::OpenTick Replayer::take_pings(OpenTick& tick) {
  OpenTick pings;
  const std::vector<std::uint64_t> lines = std::exchange(tick.lines, {});
  auto line = lines.begin();
  for (Event& event : std::exchange(tick.events, {})) {
    OpenTick& taker = std::holds_alternative<Ping>(event.payload) ? pings : tick;
    taker.events.push_back(std::move(event));
    taker.lines.push_back(*line++);
  }
  return pings;
}

void Replayer::run_open_ticks() {
  while (open_) {
    run_tick(*std::exchange(open_, std::nullopt));
  }
}

/// Opens the next tick if this one leaves work for the same time.
void Replayer::run_tick(OpenTick content) {
  const EngineTime elapsed{now_ - origin_.value_or(now_)};
  ++last_tick_;
  const auto tick = std::make_shared<const Tick>(
      Tick{.number = last_tick_,
           .now = {.wall = now_, .engine = elapsed, .metrics = elapsed},
           .policy = last_tick_ == 1 ? std::optional(settings_.policy) : std::nullopt,
           .events = std::move(content.events)});
  const Outcome outcome = engine_.step(tick);
  for (const RefusedEvent& refused : outcome.refused) {
    const std::uint64_t line = content.lines.at(refused.index);
    content.rejects.add(line, reject_of(refused, origin_of(line)));
  }
  observer_(tick, outcome, content.rejects);

  wakeup_ = outcome.wakeup;
  OpenTick next;
  for (const Decision& decision : outcome.decisions) {
    if (settings_.auto_ack && is_command(decision)) {
      next.events.push_back({.payload = Ack{.decision = decision.id}});
    }
  }
  if (wakeup_.at_once || !next.events.empty()) {
    open_ = std::move(next);
  }
}

std::optional<WallTime> Replayer::next_timer() const {
  if (!wakeup_.engine && !wakeup_.metrics) {
    return std::nullopt;
  }
  const EngineTime due = std::min(wakeup_.engine.value_or(EngineTime::max()),
                                  wakeup_.metrics.value_or(EngineTime::max()));
  return *origin_ + due.time_since_epoch();
}

}  // namespace weir
