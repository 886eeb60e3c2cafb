// How fast Weir takes in a backlog of samples, against a loop that only consumes and parses it.
#include <fmt/format.h>
#include <google/protobuf/arena.h>

#include <array>
#include <ctime>

#include "tests/bench/kafka/jobs.hpp"
#include "weir/v1/events.pb.h"

namespace weir::bench {
namespace {

constexpr double changing = 0.05;

/// Of card samples. Whole percent add up to the same in any order.
struct Tally {
  std::int64_t cards = 0;
  std::int64_t percent = 0;

  bool operator==(const Tally&) const = default;

  void add(double utilization) {
    ++cards;
    percent += static_cast<std::int64_t>(100 * utilization);
  }
};

struct Pace {
  Seconds wall{};
  Seconds cpu{};
};

/// Each node reports about once a second, for the seconds up to now.
Tally write_samples(Producer& producer, const TraceNodes& nodes, std::size_t seconds) {
  std::vector<v1::Event> latest(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    v1::Sample& sample = *latest[index].mutable_sample();
    sample.set_node(nodes[index]->name);
    for (const CardSpec& card : nodes[index]->cards) {
      sample.add_cards()->set_name(card.name);
    }
  }
  PortableRandom random{1};
  Tally tally;
  const std::time_t now = std::time(nullptr);
  for (std::time_t second = now - static_cast<std::time_t>(seconds); second < now; ++second) {
    for (v1::Event& event : latest) {
      event.mutable_time()->set_seconds(second);
      event.mutable_time()->set_nanos(static_cast<std::int32_t>(random.below(100'000'000)));
      for (v1::Sample::Card& card : *event.mutable_sample()->mutable_cards()) {
        if (!card.has_utilization() || random.chance(changing)) {
          card.set_utilization(static_cast<double>(random.below(101)) / 100);
        }
        tally.add(card.utilization());
      }
      producer.send(event.sample().node(), event.SerializeAsString());
    }
  }
  return tally;
}

/// Returns the node on which a job now runs.
std::string run_one_job(Shard& shard) {
  PortableRandom random{1};
  shard.events.send("", submit_record(0, random_demand(random)));
  Executors executors{shard.events, Executors::Work::lasts};
  std::string node;
  shard.listen(
      "a job to run", [&] { return executors.settled() == 1; },
      [&](const v1::Decision& decision) {
        executors.take(decision);
        node += decision.place().node();
      });
  return node;
}

Event all_cards_failed(const std::string& node, const NodeSpec& like) {
  Sample sample{.node = node};
  for (const CardSpec& card : like.cards) {
    sample.cards.push_back({.name = card.name, .healthy = false});
  }
  return {.payload = std::move(sample)};
}

Tally journaled(Shard& shard) {
  Tally tally;
  shard.read_journal([&](const JournalEntry& entry) {
    for (const Event& event : entry.tick.events) {
      if (const auto* sample = std::get_if<Sample>(&event.payload)) {
        for (const CardSample& card : sample->cards) {
          if (card.utilization) {
            tally.add(*card.utilization);
          }
        }
      }
    }
  });
  return tally;
}

/// Timed from its first record on, so that connecting costs it nothing.
Pace consume_and_parse(Shard& shard, const Tally& sent) {
  Consumer consumer{shard.cluster, shard.cluster.topics().metrics};
  Tally tally;
  Steady::time_point start;
  std::clock_t cpu_before = 0;
  const auto parse = [&](std::string_view bytes) {
    alignas(std::max_align_t) std::array<char, 4096> block;
    google::protobuf::Arena arena{block.data(), block.size()};
    v1::Event& event = *google::protobuf::Arena::CreateMessage<v1::Event>(&arena);
    verify(event.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
           "a sample cannot be read");
    for (const v1::Sample::Card& card : event.sample().cards()) {
      if (card.has_utilization()) {
        tally.add(card.utilization());
      }
    }
  };
  for (const Patience patience{"the samples"}; tally.cards < sent.cards; patience.check()) {
    if (tally.cards == 0) {
      start = Steady::now();
      cpu_before = std::clock();
    }
    consumer.poll(parse);
  }
  verify(tally == sent, "the bare loop read other samples than were sent");
  return {Steady::now() - start,
          Seconds{static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC}};
}

}  // namespace

void measure_samples(const Setup& setup) {
  const TraceNodes nodes = uniform_nodes(setup.size(5000, 20));
  const std::size_t seconds = setup.size(200, 10);
  Shard shard{setup, "samples", nodes};
  const std::string busy_node = run_one_job(shard);

  // One transaction holds the backlog, so that Weir sees all of it at once and has the machine to
  // itself. Its last sample takes the job's card away, and the `release` stops the clock.
  Producer backlog{shard.cluster,
                   shard.cluster.topics().metrics,
                   {{"transactional.id", shard.cluster.config().prefix + ".backlog"},
                    {"transaction.timeout.ms", "600000"},
                    {"linger.ms", "20"}}};
  backlog.begin();
  const Tally sent = write_samples(backlog, nodes, seconds);
  backlog.send(busy_node, all_cards_failed(busy_node, *nodes.front()));
  backlog.flush();

  const Seconds cpu_before = shard.weir.cpu();
  const auto start = Steady::now();
  backlog.commit();
  bool released = false;
  shard.listen(
      "the last sample to count", [&] { return released; },
      [&](const v1::Decision& decision) { released |= decision.release().node() == busy_node; });
  const Pace weir{Steady::now() - start, shard.weir.cpu() - cpu_before};
  const Pace bare = consume_and_parse(shard, sent);
  verify(journaled(shard) == sent, "the journal holds other samples than were sent");

  const auto records = static_cast<double>(nodes.size() * seconds);
  const auto print = [&](std::string_view name, const Pace& pace) {
    fmt::print("  {:<9} {:>9.0f} card samples a second, {:.2f} us of CPU a record\n", name,
               static_cast<double>(sent.cards) / pace.wall.count(),
               1e6 * pace.cpu.count() / records);
  };
  fmt::print("Samples: {} s of {} SIMULATED nodes, 8 cards a record, {:.0f}% of them changing\n",
             seconds, nodes.size(), 100 * changing);
  print("Weir", weir);
  print("bare loop", bare);
  fmt::print("  Weir has {:.2f} of the bare loop's rate, within {:.0f} MiB\n",
             bare.wall / weir.wall, shard.weir.peak_mebibytes());
}

}  // namespace weir::bench
