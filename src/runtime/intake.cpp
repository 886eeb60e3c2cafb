#include "runtime/intake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "core/model/overloaded.hpp"
#include "runtime/shadow.hpp"

namespace weir {
namespace {

/// No topic has this name.
const std::string all_posts = "posted events";

std::optional<Reject> set_time(Event& event, const Record& record, WallClock& clock) {
  const WallTime now = clock.now();
  if (event.time) {
    event.time = clock.translate(*event.time);
  }
  if (std::holds_alternative<Sample>(event.payload)) {
    if (event.time && *event.time > now + tolerated_clock_skew) {
      return Reject{.field = "time",
                    .message = fmt::format(
                        "the sample is stamped {} ahead of Weir's clock, and the limit is {}",
                        to_text(std::chrono::ceil<std::chrono::minutes>(*event.time - now)),
                        to_text(tolerated_clock_skew))};
    }
    if (!event.time && record.timestamp) {
      event.time = clock.translate(*record.timestamp);
    }
  }
  if (event.time) {
    event.time = std::min(*event.time, now);
  }
  return std::nullopt;
}

/// A team's `time` is dropped: it could outdate the events of others, or sway the wall clock.
std::optional<Reject> set_scope(Event& event, const std::string& topic, const std::string& pool) {
  event.time.reset();
  if (open_to_teams(event)) {
    event.scope = std::holds_alternative<Ping>(event.payload) ? "" : pool;
    return std::nullopt;
  }
  return Reject{.job = job_of(event),
                .field = payload_name(event),
                .message = fmt::format(
                    "topic {} is a team's, bound to pool {}: it takes only submit, cancel, "
                    "rollback, load and ping, and cannot speak for nodes or for the shard",
                    topic, pool)};
}

std::optional<Reject> admit(Event& event, const Record& record, const IntakeRules& rules,
                            WallClock& clock) {
  if (!event.time && std::holds_alternative<std::monostate>(event.payload)) {
    return Reject{.message = "the record has no payload"};
  }
  if (std::ranges::find(rules.poisoned, record.origin) != rules.poisoned.end()) {
    return Reject{.job = job_of(event),
                  .message =
                      "the engine failed each time it took this event, which is a fault in "
                      "Weir; its log has the cause"};
  }
  if (!event.scope.empty()) {
    return set_scope(event, record.origin.topic, record.event->scope);
  }
  if (const auto scope = rules.scopes.find(record.origin.topic); scope != rules.scopes.end()) {
    return set_scope(event, scope->first, scope->second);
  }
  return set_time(event, record, clock);
}

/// Adds the record's events, or says why not.
std::optional<Reject> read(const Record& record, const IntakeRules& rules, WallClock& clock,
                           std::vector<Event>& events) {
  if (record.resumed_at) {
    return Reject{.message = describe_loss(record)};
  }
  if (!record.fault.empty()) {
    return Reject{.message = record.fault};
  }
  auto decoded = record.event ? std::variant<Event, Reject>{*record.event}
                              : decode_event(record.bytes, rules.format);
  auto* event = std::get_if<Event>(&decoded);
  if (event == nullptr) {
    return std::get<Reject>(std::move(decoded));
  }
  if (std::optional<Reject> reject = admit(*event, record, rules, clock)) {
    return reject;
  }
  if (rules.shadow) {
    std::ranges::move(adapt_for_shadow(std::move(*event)), std::back_inserter(events));
  } else {
    events.push_back(std::move(*event));
  }
  return std::nullopt;
}

}  // namespace

std::string to_text(const Origin& origin) {
  if (origin.partition == Origin::posted) {
    return fmt::format("post {} {}", origin.offset, origin.topic);
  }
  if (origin.partition == Origin::scraped) {
    return fmt::format("scrape {} of {}", origin.offset, origin.topic);
  }
  if (origin.partition == Origin::watched) {
    return fmt::format("event {} of cluster {}", origin.offset, origin.topic);
  }
  if (origin.partition == Origin::in_file) {
    return fmt::format("{}, line {}", origin.topic, origin.offset);
  }
  return fmt::format("topic {}, partition {}, offset {}", origin.topic, origin.partition,
                     origin.offset);
}

std::string describe_loss(const Record& record) {
  const std::int64_t resumed_at = record.resumed_at.value_or(0);
  if (resumed_at > record.origin.offset) {
    return fmt::format("offsets {} to {} expired or were deleted before Weir read them",
                       record.origin.offset, resumed_at - 1);
  }
  return fmt::format(
      "the partition ends before this offset, so it was truncated or created anew; "
      "reading it again from offset {}",
      resumed_at);
}

JobKey job_of(const Event& event) {
  return std::visit(Overloaded{[](const Submit& submit) { return submit.job->key; },
                               [](const Finish& finish) { return finish.job; },
                               [](const Cancel& cancel) { return cancel.job; },
                               [](const Rollback& rollback) { return rollback.job; },
                               [](const JobLoad& load) { return load.job; },
                               [](const auto&) { return JobKey{}; }},
                    event.payload);
}

bool open_to_teams(const Event& event) {
  return std::holds_alternative<Submit>(event.payload) ||
         std::holds_alternative<Cancel>(event.payload) ||
         std::holds_alternative<Rollback>(event.payload) ||
         std::holds_alternative<JobLoad>(event.payload) ||
         std::holds_alternative<Ping>(event.payload);
}

void Intake::reject(const Record& record, std::size_t index, Reject reject, const Scopes& scopes) {
  reject.origin = to_text(record.origin);
  std::string sender = scopes.contains(record.origin.topic) ? record.origin.topic : "";
  if (record.posted()) {
    receipts.at(record.origin.offset) = reject;
    sender = all_posts;
  }
  if (record.origin.partition == Origin::watched) {
    watched[record.origin] = reject;
  }
  rejects.at(sender).add(index, std::move(reject));
}

Intake take_in(const std::vector<Record>& records, const IntakeRules& rules, WallClock& clock) {
  Intake intake;
  intake.rejects.try_emplace("", rules.reject_budget(""));
  for (const auto& [topic, pool] : rules.scopes) {
    intake.rejects.try_emplace(topic, rules.reject_budget(topic));
  }
  intake.events.reserve(records.size());
  intake.records.reserve(records.size());
  for (std::size_t index = 0; index < records.size(); ++index) {
    const Record& record = records[index];
    if (record.posted()) {
      intake.receipts.try_emplace(record.origin.offset);
      intake.rejects.try_emplace(all_posts, rules.reject_budget(all_posts));
    }
    if (std::optional<Reject> reject = read(record, rules, clock, intake.events)) {
      intake.reject(record, index, std::move(*reject), rules.scopes);
    }
    intake.records.resize(intake.events.size(), index);
  }
  return intake;
}

}  // namespace weir
