// Weir's CPU time for a pod, from its submit to its last status.
#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "connectors/file/input_file.hpp"
#include "sim/simulation.hpp"
#include "tests/bench/kafka/jobs.hpp"

namespace weir::bench {
namespace {

struct Trace {
  std::string name;
  TraceNodes nodes;
  std::vector<Pod> pods;
};

Trace load_trace(const Setup& setup) {
  if (const char* folder = std::getenv("WEIR_TRACES"); folder != nullptr && !setup.small) {
    InputFile nodes{fmt::format("{}/openb_node_list_gpu_node.csv", folder)};
    InputFile pods{fmt::format("{}/openb_pod_list_default.csv", folder)};
    return {"Alibaba's 2023 trace", read_nodes(nodes.name(), nodes.read_all(max_trace_bytes)),
            read_pods(pods.name(), pods.read_all(max_trace_bytes), PodTimes::ignored)};
  }
  Trace trace{"a SYNTHETIC list (WEIR_TRACES names the folder of the real one)",
              uniform_nodes(setup.size(1200, 20))};
  PortableRandom random{1};
  while (trace.pods.size() < 8000) {
    trace.pods.push_back({random_demand(random)});
  }
  return trace;
}

struct Fills {
  std::size_t pods = 0;
  std::size_t placed = 0;
  Seconds cpu{};
  Seconds wall{};
};

void fill(const Setup& setup, const Trace& trace, std::uint64_t seed, Fills& total) {
  const Milli capacity = gpu_capacity(trace.nodes);
  const std::vector<Pod> pods = draw_fill(trace.name, trace.pods, {capacity.count * 13 / 10}, seed);
  std::vector<std::string> records;
  for (const Pod& pod : pods) {
    records.push_back(submit_record(records.size(), pod.demand));
  }
  Shard shard{setup, "pods", trace.nodes};
  Executors executors{shard.events, Executors::Work::lasts};
  std::map<std::pair<std::string, std::string>, std::int64_t> card_milli;
  Milli allocated;

  const Seconds cpu_before = shard.weir.cpu();
  const auto start = Steady::now();
  for (const std::string& record : records) {
    shard.events.send("", record);
  }
  shard.listen(
      "every pod to run or be dropped", [&] { return executors.settled() == pods.size(); },
      [&](const v1::Decision& decision) {
        executors.take(decision);
        for (const v1::Place::Card& card : decision.place().cards()) {
          allocated += Milli{card.milli()};
          verify((card_milli[{decision.place().node(), card.name()}] += card.milli()) <= 1000,
                 "a card is overbooked");
        }
      });
  total.wall += Steady::now() - start;
  total.cpu += shard.weir.cpu() - cpu_before;
  total.pods += pods.size();
  total.placed += executors.placed();
  verify(allocated.real() > 0.85 * capacity.real(), "the fleet was not filled");
}

}  // namespace

void measure_pods(const Setup& setup) {
  const Trace trace = load_trace(setup);
  const std::size_t seeds = setup.size(5, 1);
  Fills total;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    fill(setup, trace, seed, total);
  }
  const auto pods = static_cast<double>(total.pods);
  fmt::print("Pods: {} fills to 130% of {} nodes, from {}\n", seeds, trace.nodes.size(),
             trace.name);
  fmt::print("  {} pods, {} of them placed, at {:.0f} a second\n", total.pods, total.placed,
             pods / total.wall.count());
  fmt::print("  {:.1f} us of Weir's CPU a pod\n", 1e6 * total.cpu.count() / pods);
}

}  // namespace weir::bench
