#include "tests/runtime/world.hpp"

#include <fmt/format.h>

#include "runtime/log.hpp"

namespace weir::test {
namespace {

constexpr std::array topic_names{"weir.events", "weir.metrics", "weir.team.ml"};

std::size_t index_of(Input input) {
  return static_cast<std::size_t>(input);
}

}  // namespace

World::World() {
  config.kafka.format = Format::json;
  set_log_threshold(Severity::error);
}

void World::run(Duration length) {
  const std::stop_source stop;
  after(length, [stop] { stop.request_stop(); });
  const auto step = [this](Engine& engine, const std::shared_ptr<const Tick>& tick) {
    Outcome outcome = engine.step(tick);
    if (engine_fails(*tick)) {
      throw EngineFailure("as the test asked");
    }
    return outcome;
  };
  run_live(config, {*this, *this, *this, *this, *this, watched, step}, stop.get_token());
}

void World::send(std::string json, Input input) {
  std::vector<Record>& topic = topics.at(index_of(input));
  topic.push_back(
      {.origin = {topic_names.at(index_of(input)), 0, static_cast<std::int64_t>(topic.size())},
       .timestamp = start_of_test + now_,
       .bytes = std::move(json)});
}

void World::after(Duration delay, std::function<void()> action) {
  agenda_.emplace(now_ + delay, std::move(action));
}

void World::freeze(Duration length) {
  now_ += length;
  unbroken_since_ = now_;
}

void World::set_reachable(bool reachable) {
  reachable_ = reachable;
  (reachable ? unbroken_since_ : last_answer_) = now_;
}

void World::pass(Duration duration) {
  const Duration end = now_ + duration;
  while (!agenda_.empty() && agenda_.begin()->first <= std::max(end, now_)) {
    const auto action = agenda_.extract(agenda_.begin());
    now_ = std::max(now_, action.key());
    action.mapped()();
  }
  now_ = std::max(now_, end);
}

std::vector<JournalEntry> World::entries() const {
  std::vector<JournalEntry> result;
  for (const JournalItem& item : shelf.items(ItemKind::entry)) {
    result.push_back(decode_journal_entry(item));
  }
  return result;
}

std::vector<Snapshot> World::snapshots() const {
  std::vector<Snapshot> result;
  for (const JournalItem& item : shelf.items(ItemKind::snapshot)) {
    result.push_back(decode_snapshot(item));
  }
  return result;
}

void World::seek(const std::vector<InputPosition>& positions) {
  read_ = {};
  in_hand_ = 0;
  for (const InputPosition& position : positions) {
    const auto* topic = std::ranges::find(topic_names, position.topic);
    read_.at(static_cast<std::size_t>(topic - topic_names.begin())) =
        static_cast<std::size_t>(position.next_offset);
  }
}

std::optional<Record> World::next(Input input) {
  std::size_t& read = read_.at(index_of(input));
  if (!reachable_ || read == topics.at(index_of(input)).size()) {
    return std::nullopt;
  }
  most_in_hand = std::max(most_in_hand, ++in_hand_);
  return topics.at(index_of(input))[read++];
}

Progress World::progress(Input input) const {
  Duration until = reachable_ ? now_ : last_answer_;
  const std::vector<Record>& topic = topics.at(index_of(input));
  if (const std::size_t read = read_.at(index_of(input)); read < topic.size()) {
    until = std::min(until, topic[read].timestamp.value_or(start_of_test) - start_of_test);
  }
  return {until, unbroken_since_};
}

std::vector<InputPosition> World::positions() const {
  std::vector<InputPosition> result;
  for (std::size_t index = 0; index < index_of(Input::teams) + config.kafka.teams.size(); ++index) {
    result.push_back({topic_names.at(index), 0, static_cast<std::int64_t>(read_.at(index))});
  }
  return result;
}

std::int64_t World::claim() {
  ++take_overs;
  claimed = true;
  return shelf.extent().end;
}

void World::doubt() {
  ++doubts;
  mandate = mandate && mandate_survives_doubt;
}

std::shared_ptr<const PolicySource::Wanted> World::wanted() {
  return std::make_shared<const Wanted>(Wanted{config.policy, policy_fault, policy_reading});
}

void World::begin() {
  open_chunks_.clear();
  open_decisions_.clear();
}

void World::publish(std::string_view /*key*/, std::string_view decision) {
  open_decisions_.push_back(decode_decision(decision, Format::json));
}

std::int64_t World::commit(const std::vector<InputPosition>& /*positions*/) {
  const Fate fate = fates[++commits_];
  if (fate == Fate::fenced) {
    throw Fenced("fenced");
  }
  if (fate != Fate::aborted) {
    shelf.chunks.insert(shelf.chunks.end(), open_chunks_.begin(), open_chunks_.end());
    committed_chunks.push_back(open_chunks_.size());
    decisions.insert(decisions.end(), open_decisions_.begin(), open_decisions_.end());
  }
  in_hand_ = 0;
  const std::int64_t end = shelf.extent().end;
  pass(commit_time);
  if (fate != Fate::committed) {
    throw CommitFailed("as the test asked");
  }
  return end;
}

std::string node(std::string_view name, int gpus) {
  std::vector<std::string> cards;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    cards.push_back(fmt::format(R"({{"name":"gpu{}","path":["eth0"]}})", gpu));
  }
  return fmt::format(
      R"({{"node":{{"name":"{}","links":[{{"name":"eth0","bandwidth":"25G"}}],"cards":[{}]}}}})",
      name, fmt::join(cards, ","));
}

std::string submit(std::string_view job) {
  return fmt::format(R"({{"submit":{{"job":"{}","resources":{{"gpu":"1"}}}}}})", job);
}

std::string ping(std::string_view text) {
  return fmt::format(R"({{"ping":"{}"}})", text);
}

}  // namespace weir::test
