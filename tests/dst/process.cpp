#include "tests/dst/process.hpp"

#include <algorithm>
#include <variant>

#include "runtime/quarantine.hpp"

namespace weir::dst {

using namespace std::chrono_literals;

Process::Process(const Stage& stage)
    : stage_(stage),
      reader_(stage.broker.journal(), [this] { wait(); }),
      strand_([this] { run(); }) {
  stage_.timeline.after(0s, [this] { strand_.resume(); });
}

void Process::run() {
  const auto stepping = [this](Engine& engine, const std::shared_ptr<const Tick>& tick) {
    return step(engine, tick);
  };
  const Config config = stage_.config;
  run_live(config, {*this, *this, *this, *this, *this, nullptr, stepping}, stop_.get_token());
}

Outcome Process::step(Engine& engine, const std::shared_ptr<const Tick>& tick) {
  stage_.referee.check_heir(engine, *tick);
  Outcome outcome = engine.step(tick);
  if (engine_failures_ + 1 < Quarantine::strikes &&
      stage_.faults.strike(Fault::engine_failure, 0.004)) {
    ++engine_failures_;
    throw EngineFailure("as the simulation asked");
  }
  return outcome;
}

void Process::sleep(Duration duration) {
  do {
    stage_.timeline.after(duration, [this] { strand_.resume(); });
    strand_.pause();
    duration = thaws_at_ - steady();
  } while (frozen());
}

void Process::travel() {
  sleep(stage_.faults.up_to(40ms));
  while (!stage_.broker.up()) {
    sleep(stage_.broker.up_from() - steady());
  }
}

void Process::send_late(Duration delay, const std::function<void()>& action) {
  stage_.timeline.after(delay, [this, action] {
    if (stage_.broker.up()) {
      action();
    } else {
      send_late(stage_.broker.up_from() - steady(), action);
    }
  });
}

/// Deep in an outage it looks less often, which only saves the simulation time.
void Process::wait() {
  sleep(std::max(stage_.faults.up_to(400ms), (stage_.broker.up_from() - steady()) / 8));
}

void Process::seek(const std::vector<InputPosition>& positions) {
  const Broker& broker = stage_.broker;
  read_ = {};
  for (std::size_t index = 0; index < positions.size(); ++index) {
    read_.at(index) = static_cast<std::size_t>(positions[index].next_offset);
    if (broker.flaw() == Flaw::seek_skips_ahead) {
      read_[index] = broker.partitions().at(index).records.size();
    } else if (broker.flaw() == Flaw::seek_goes_back) {
      read_[index] /= 2;
    }
  }
}

/// As with Kafka, there is no order between partitions.
std::optional<Record> Process::next(Input input) {
  const std::size_t first = stage_.faults.random.below(read_.size());
  for (std::size_t turn = 0; turn < read_.size() && stage_.broker.up(); ++turn) {
    const std::size_t index = (first + turn) % read_.size();
    const Partition& partition = stage_.broker.partitions().at(index);
    if (partition.input == input && read_[index] < partition.records.size()) {
      return partition.records[read_[index]++];
    }
  }
  return std::nullopt;
}

Progress Process::progress(Input input) const {
  const Broker& broker = stage_.broker;
  if (broker.flaw() == Flaw::outage_is_hidden) {
    return {steady(), {}};
  }
  Duration until = broker.up() ? steady() : broker.down_from();
  for (std::size_t index = 0; index < read_.size(); ++index) {
    const Partition& partition = broker.partitions().at(index);
    if (partition.input == input && read_[index] < partition.records.size()) {
      until = std::min(until, partition.records[read_[index]].timestamp.value() - start_of_time);
    }
  }
  return {until, std::max(thaws_at_, broker.up() ? broker.up_from() : Duration{})};
}

std::vector<InputPosition> Process::positions() const {
  std::vector<InputPosition> result;
  for (const Partition& partition : stage_.broker.partitions()) {
    result.push_back(
        {partition.topic, partition.number, static_cast<std::int64_t>(read_.at(result.size()))});
  }
  return result;
}

Extent Process::extent() {
  travel();
  return reader_.extent();
}

/// Now and then a fetch takes time, in which the journal may grow or be trimmed.
std::optional<JournalRecord> Process::read() {
  if (stage_.faults.random.chance(0.05)) {
    travel();
  }
  return reader_.read();
}

std::int64_t Process::claim() {
  travel();
  open_.producer = stage_.broker.fence();
  return extent().end;
}

std::int64_t Process::commit(const std::vector<InputPosition>& /*positions*/) {
  Faults& faults = stage_.faults;
  Broker& broker = stage_.broker;
  travel();
  if (faults.strike(Fault::aborted, 0.015)) {
    broker.abort(open_);
    throw CommitFailed("aborted");
  }
  if (faults.strike(Fault::commit_late, 0.015)) {
    send_late(faults.up_to(1s), [&broker, late = open_] { broker.commit(late); });
    throw CommitFailed("timed out");
  }
  // The referee runs on the timeline's thread, where the loop cannot catch what it throws.
  std::optional<std::int64_t> end;
  stage_.timeline.after(0s, [this, &broker, &end] {
    if (!ended() && broker.commit(open_)) {
      end = broker.journal().extent().end;
    }
  });
  travel();
  if (!end) {
    ++faults.counts[Fault::fenced];
    throw Fenced("fenced");
  }
  if (faults.strike(Fault::commit_unanswered, 0.015)) {
    throw CommitFailed("no answer");
  }
  if (faults.strike(Fault::kill_after_commit, 0.01)) {
    stage_.timeline.after(0s, [this] { kill(); });
    travel();
  }
  return *end;
}

void Process::trim(std::int64_t before) {
  send_late(stage_.faults.up_to(2s), [this, before] { stage_.broker.trim(before); });
}

std::shared_ptr<const PolicySource::Wanted> Process::wanted() {
  return std::make_shared<const Wanted>(Wanted{.policy = stage_.config.policy});
}

}  // namespace weir::dst
