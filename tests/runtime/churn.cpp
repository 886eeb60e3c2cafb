#include "tests/runtime/churn.hpp"

#include <fmt/format.h>

#include <utility>

#include "codec/decision_codec.hpp"
#include "runtime/log.hpp"
#include "tests/runtime/world.hpp"

namespace weir::test {
namespace {

/// A little more than fits, so that some always wait.
constexpr std::int64_t live_jobs = 40;

}  // namespace

Churn::Churn(Duration round) : round_(round) {
  set_log_threshold(Severity::error);
  config.kafka.format = Format::json;
  config.policy.channel.stale_after = 3 * round;
  config.policy.reconciliation = {.suspect_after = 3 * round, .lost_after = 6 * round};
  while (next_node_ < nodes) {
    add_node();
  }
}

void Churn::run(Journal& journal, int hours, const std::function<void(int)>& hourly) {
  const std::stop_source stop;
  hourly_ = [&](int hour) {
    hourly(hour);
    if (hour == hours) {
      stop.request_stop();
    }
  };
  const auto step = [this](Engine& engine, std::shared_ptr<const Tick> tick) {
    Outcome outcome = engine.step(std::move(tick));
    answer(outcome);
    return outcome;
  };
  run_live(config, {*this, journal, *this, *this, *this, nullptr, step}, stop.get_token());
  hourly_ = nullptr;
}

WallTime Churn::wall() const {
  return start_of_test + now_;
}

std::optional<Record> Churn::next(Input input) {
  if (input != Input::events || events_.empty()) {
    return std::nullopt;
  }
  Record record{.origin = {"events", 0, taken_++}, .bytes = std::move(events_.front())};
  events_.pop_front();
  return record;
}

void Churn::wait() {
  now_ += round_;
  if (now_ / 1h > hours_) {
    hourly_(++hours_);
    events_.push_back(fmt::format(R"({{"node_removed":{{"name":"n{}"}}}})", next_node_ - nodes));
    add_node();
  }
  play_round();
}

std::shared_ptr<const PolicySource::Wanted> Churn::wanted() {
  return std::make_shared<const Wanted>(Wanted{.policy = config.policy});
}

void Churn::add_node() {
  events_.push_back(node(fmt::format("n{}", next_node_++), 4));
}

void Churn::play_round() {
  for (std::int64_t number = next_node_ - nodes; number < next_node_; ++number) {
    events_.push_back(
        fmt::format(R"({{"sample":{{"node":"n{}","links":[{{"name":"eth0","used_bps":{}e9}}]}}}})",
                    number, random_.below(12)));
    events_.push_back(fmt::format(R"({{"report":{{"node":"n{}","heartbeat":true}}}})", number));
  }
  for (std::int64_t count = 0; count < jobs_per_round; ++count, ++next_job_) {
    const std::size_t share = 600 + (100 * random_.below(5));
    events_.push_back(fmt::format(
        R"({{"submit":{{"job":"job{}","resources":{{"gpu":"{}m","bandwidth":"{}G"}}}}}})",
        next_job_, share, random_.below(5)));
    if (next_job_ >= live_jobs) {
      events_.push_back(fmt::format(R"({{"{}":{{"job":"job{}"}}}})",
                                    random_.chance(0.2) ? "cancel" : "finish",
                                    next_job_ - live_jobs));
    }
  }
}

void Churn::answer(const Outcome& outcome) {
  ++ticks;
  refused += std::ssize(outcome.refused);
  for (const Decision& decision : outcome.decisions) {
    if (is_command(decision)) {
      events_.push_back(fmt::format(R"({{"ack":{{"decision":"{}"}}}})", to_text(decision.id)));
    }
    placed += std::holds_alternative<Place>(decision.payload) ? 1 : 0;
    const auto* status = std::get_if<Status>(&decision.payload);
    ended += status != nullptr && status->status.state > JobState::running ? 1 : 0;
  }
}

}  // namespace weir::test
