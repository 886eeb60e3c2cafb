// The time from a submit to its decision, against a loop that only echoes records in transactions.
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <thread>

#include "tests/bench/kafka/jobs.hpp"
#include "weir/v1/events.pb.h"

namespace weir::bench {
namespace {

constexpr std::chrono::microseconds submit_interval{1000};

/// Copies what waits on the events topic to the decisions topic, and commits it with its offset.
class Echo {
 public:
  explicit Echo(const Setup& setup)
      : cluster(setup, "echo"),
        events(cluster, cluster.topics().events),
        answers(cluster, cluster.topics().decisions),
        loop_(std::async(std::launch::async, [this] { run(); })) {}
  ~Echo() { stop_.request_stop(); }
  Echo(const Echo&) = delete;
  Echo& operator=(const Echo&) = delete;

  /// Throws what has ended the loop, if anything has.
  void check() {
    if (loop_.wait_for(Seconds::zero()) == std::future_status::ready) {
      loop_.get();
    }
  }

  Topics cluster;
  Producer events;
  Consumer answers;

 private:
  void run() {
    const std::string& name = cluster.config().prefix;
    Consumer input{cluster, cluster.topics().events};
    Producer output{cluster, cluster.topics().decisions, {{"transactional.id", name}}};
    const kafka::Owned<rd_kafka_consumer_group_metadata_t> group{
        rd_kafka_consumer_group_metadata_new(name.c_str())};
    std::vector<std::string> records;
    while (!stop_.stop_requested()) {
      if (input.poll([&](std::string_view record) { records.emplace_back(record); }) == 0) {
        continue;
      }
      // The offsets go first, as in Weir, which is the quicker order.
      output.begin();
      const auto offsets = kafka::list_of(cluster.topics().events, 0, input.next_offset());
      succeed(rd_kafka_send_offsets_to_transaction(output.client(), offsets.get(), group.get(),
                                                   /*timeout_ms=*/60'000));
      for (const std::string& record : std::exchange(records, {})) {
        output.send("", record);
      }
      output.commit();
    }
  }

  std::stop_source stop_;
  std::future<void> loop_;
};

/// Jobs are sent on a fixed timetable, and timed from it, so that a stall cannot hide itself.
class Timetable {
 public:
  Timetable(Producer& events, std::size_t first, std::size_t count) : first_(first), count_(count) {
    PortableRandom random{first};
    for (std::size_t index = 0; index < count; ++index) {
      records_.push_back(submit_record(first + index, random_demand(random)));
    }
    start_ = Steady::now();
    sender_ = std::async(std::launch::async, [this, &events] {
      for (std::size_t index = 0; index < count_; ++index) {
        std::this_thread::sleep_until(due(index));
        events.send("", records_[index]);
      }
    });
  }

  void note_answer(const std::string& job) {
    waits_.emplace_back(Steady::now() - due(number_of(job) - first_));
  }
  [[nodiscard]] bool answered() const { return waits_.size() == count_; }
  [[nodiscard]] const std::vector<Seconds>& waits() const { return waits_; }

 private:
  [[nodiscard]] Steady::time_point due(std::size_t index) const {
    return start_ + submit_interval * static_cast<std::int64_t>(index);
  }

  std::size_t first_;
  std::size_t count_;
  std::vector<std::string> records_;
  std::vector<Seconds> waits_;
  Steady::time_point start_;
  std::future<void> sender_;
};

std::vector<Seconds> time_echo(Echo& echo, std::size_t first, std::size_t count) {
  Timetable timetable{echo.events, first, count};
  v1::Event event;
  std::size_t next = first;
  for (const Patience patience{"the echoes"}; !timetable.answered(); patience.check()) {
    echo.check();
    echo.answers.poll([&](std::string_view bytes) {
      verify(event.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
                 number_of(event.submit().job()) == next++,
             "an echo is missing or repeated");
      timetable.note_answer(event.submit().job());
    });
  }
  return timetable.waits();
}

std::vector<Seconds> time_weir(Shard& shard, Executors& executors, std::size_t first,
                               std::size_t count) {
  Timetable timetable{shard.events, first, count};
  shard.listen(
      "every job to run", [&] { return executors.settled() == first + count; },
      [&](const v1::Decision& decision) {
        if (decision.has_place()) {
          timetable.note_answer(decision.place().job());
        }
        executors.take(decision);
      });
  verify(timetable.answered(), "a job found no place");
  return timetable.waits();
}

double milliseconds_at(std::vector<Seconds> waits, double quantile) {
  std::ranges::sort(waits);
  const auto rank = static_cast<std::size_t>(quantile * static_cast<double>(waits.size() - 1));
  return 1000 * waits[rank].count();
}

}  // namespace

void measure_latency(const Setup& setup) {
  const std::size_t rounds = setup.size(5, 1);
  const std::size_t jobs_a_round = setup.size(3000, 50);
  const TraceNodes nodes = uniform_nodes(setup.size(5000, 40));
  Shard shard{setup, "latency", nodes};
  Executors executors{shard.events, Executors::Work::lasts};
  Echo echo{setup};

  // The two take turns, so that they meet the same broker. Round 0 warms it up, and does not count.
  std::vector<Seconds> weir;
  std::vector<Seconds> bare;
  Seconds cpu{};
  for (std::size_t round = 0; round <= rounds; ++round) {
    const auto echoed = time_echo(echo, round * jobs_a_round, jobs_a_round);
    const Seconds cpu_before = shard.weir.cpu();
    const auto decided = time_weir(shard, executors, round * jobs_a_round, jobs_a_round);
    if (round > 0) {
      cpu += shard.weir.cpu() - cpu_before;
      bare.insert(bare.end(), echoed.begin(), echoed.end());
      weir.insert(weir.end(), decided.begin(), decided.end());
    }
  }

  const auto print = [](std::string_view name, const std::vector<Seconds>& waits) {
    fmt::print("  {:<9} median {:5.1f} ms, P99 {:5.1f} ms, slowest {:5.1f} ms\n", name,
               milliseconds_at(waits, 0.5), milliseconds_at(waits, 0.99),
               milliseconds_at(waits, 1));
  };
  fmt::print("Latency: {} jobs at {:.0f} a second, on {} SIMULATED nodes\n", weir.size(),
             Seconds{1} / submit_interval, nodes.size());
  print("Weir", weir);
  print("bare echo", bare);
  fmt::print("  Weir's P99 is {:.2f} times the echo's, for {:.0f} us of its CPU a job\n",
             milliseconds_at(weir, 0.99) / milliseconds_at(bare, 0.99),
             1e6 * cpu.count() / static_cast<double>(weir.size()));
}

}  // namespace weir::bench
