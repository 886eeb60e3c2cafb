// What becomes of Weir's memory and of the events under ten times the load that it can take.
#include <fmt/format.h>

#include <atomic>
#include <future>
#include <thread>

#include "codec/event_codec.hpp"
#include "core/model/limits.hpp"
#include "tests/bench/kafka/jobs.hpp"

namespace weir::bench {
namespace {

constexpr double overload = 10;
constexpr std::size_t marks = 6;

struct Flood {
  Seconds sending{};
  Seconds whole{};              // Until every job had ended, and every sample was taken.
  std::size_t most_behind = 0;  // Jobs that were not yet decided when the last one was sent.
  // Weir's peak so far, in MiB.
  double memory_most_behind = 0;
  std::vector<double> memory_at_marks;  // After equal numbers of decided jobs.
};

/// Each job comes with a sample. One that finds a place runs, and ends at once.
class Load {
 public:
  Load(Shard& shard, const TraceNodes& nodes)
      : shard_(shard), executors_(shard.events, Executors::Work::ends_at_once) {
    for (const auto& node : nodes) {
      Sample sample{.node = node->name};
      for (const CardSpec& card : node->cards) {
        sample.cards.push_back({.name = card.name, .utilization = random_.unit()});
      }
      samples_.push_back(encode_event({.payload = std::move(sample)}, Format::protobuf));
    }
  }

  Flood flood(std::size_t jobs, double per_second) {
    std::vector<std::string> submits;
    while (submits.size() < jobs) {
      submits.push_back(submit_record(sent_++, random_demand(random_)));
    }
    Flood result;
    std::atomic<std::size_t> decided = 0;
    const auto start = Steady::now();
    std::future<void> sender = std::async(std::launch::async, [&] {
      send(submits, per_second);
      result.sending = Steady::now() - start;
      result.most_behind = jobs - decided;
      result.memory_most_behind = shard_.weir.peak_mebibytes();
    });
    shard_.listen(
        "every job to end", [&] { return executors_.settled() == sent_; },
        [&](const v1::Decision& decision) {
          executors_.take(decision);
          const bool decides =
              decision.has_place() || decision.status().state() == v1::JobState::DROPPED;
          if (decides && ++decided % (jobs / marks) == 0) {
            result.memory_at_marks.push_back(shard_.weir.peak_mebibytes());
          }
        });
    sender.get();
    shard_.settle(shard_.metrics);
    result.whole = Steady::now() - start;
    return result;
  }

  [[nodiscard]] std::size_t placed() const { return executors_.placed(); }

  void verify_journal() {
    std::size_t submits = 0;
    std::size_t samples = 0;
    shard_.read_journal([&](const JournalEntry& entry) {
      for (const Event& event : entry.tick.events) {
        submits += std::holds_alternative<Submit>(event.payload) ? 1 : 0;
        samples += std::holds_alternative<Sample>(event.payload) ? 1 : 0;
      }
    });
    verify(submits == sent_ && samples == sent_, "the journal does not hold each event once");
  }

 private:
  void send(const std::vector<std::string>& submits, double per_second) {
    constexpr std::size_t at_once = 1000;
    const auto start = Steady::now();
    for (std::size_t index = 0; index < submits.size(); ++index) {
      if (index % at_once == 0) {
        std::this_thread::sleep_until(start + Seconds{static_cast<double>(index) / per_second});
      }
      shard_.events.send("", submits[index]);
      shard_.metrics.send("", samples_[index % samples_.size()]);
    }
    shard_.events.flush();
    shard_.metrics.flush();
  }

  Shard& shard_;
  Executors executors_;
  PortableRandom random_{1};
  std::vector<std::string> samples_;
  std::size_t sent_ = 0;
};

}  // namespace

void measure_overload(const Setup& setup) {
  const TraceNodes nodes = uniform_nodes(setup.size(1000, 20));
  Shard shard{setup, "overload", nodes};
  Load load{shard, nodes};

  const std::size_t probe = setup.size(100'000, 200);
  const double capacity =
      static_cast<double>(probe) / load.flood(probe, /*per_second=*/1e9).whole.count();
  // Ended runs are state, up to a limit. The flood goes on for long enough to show it reached.
  const std::size_t jobs = setup.size(24 * limits::ended_runs / 10, 1200);
  const Flood flood = load.flood(jobs, overload * capacity);
  load.verify_journal();

  fmt::print("Overload: {} jobs, each with a sample, on {} SIMULATED nodes\n", jobs, nodes.size());
  fmt::print("  Weir can take {:.0f} a second, and was sent {:.1f} times that for {:.1f} s\n",
             capacity, static_cast<double>(jobs) / flood.sending.count() / capacity,
             flood.sending.count());
  fmt::print("  It was then {} behind, within {:.0f} MiB, and caught up {:.1f} s later\n",
             flood.most_behind, flood.memory_most_behind, (flood.whole - flood.sending).count());
  fmt::print("  Peak memory after each {} jobs: {:.0f} MiB (it remembers {} ended runs)\n",
             jobs / marks, fmt::join(flood.memory_at_marks, ", "), limits::ended_runs);
  fmt::print("  Each job was decided once ({} placed), and the journal holds each event once\n",
             load.placed());
}

}  // namespace weir::bench
