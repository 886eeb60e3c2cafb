// For scripts/bench: one shard with 20 tasks a node, its memory, its snapshot and its restore.
#include <fmt/core.h>

#include <array>
#include <fstream>

#include "codec/snapshot_codec.hpp"
#include "core/fleet/image.hpp"
#include "tests/bench/rig.hpp"

namespace weir::bench {
namespace {

constexpr std::size_t jobs_per_node = 2;
constexpr std::int32_t tasks_per_job = 10;
constexpr std::size_t jobs_per_tick = 100;

/// In 12 shapes, which take 81% of the GPUs. Prints the time of a task, then the peak memory
/// before and after a snapshot, and the snapshot's time and size.
void fill(std::size_t nodes, const std::string& policy, const std::string& kind,
          const std::string& file) {
  constexpr std::array<std::int64_t, 4> gpus{100, 200, 400, 600};
  Rig rig(nodes, policy, 1);
  if (kind != "unsampled") {
    rig.report(rig.readings);
  }
  Seconds time{};
  const std::size_t jobs = nodes * jobs_per_node;
  for (std::size_t job = 0; job < jobs;) {
    std::vector<Event> events;
    for (; job < jobs && events.size() < jobs_per_tick; ++job) {
      const Milli gpu{gpus.at(static_cast<std::size_t>(rig.pick(gpus.size())))};
      events.push_back(submit(job, gpu, 2 + (rig.pick(3) * 2),
                              gigabit * (kind == "bandwidth" ? 1 : 0), tasks_per_job,
                              kind == "gangs" ? tasks_per_job : 1));
    }
    time += rig.run(std::move(events));
  }
  verify(rig.statuses[JobState::running] == jobs && rig.places == jobs * tasks_per_job,
         "not every task runs");
  const long held = peak_mebibytes();

  std::vector<std::string> chunks;
  const Seconds saving = time_of([&] { chunks = encode_snapshot({}, rig.engine.view()); });
  std::ofstream out(file, std::ios::binary);
  for (const std::string& chunk : chunks) {
    out << chunk.size() << ' ' << chunk;
  }
  verify(out.flush().good(), "the snapshot was not written");
  fmt::print("{:.1f} {} {} {:.1f} {}\n", 1e6 * time.count() / static_cast<double>(rig.places), held,
             peak_mebibytes(), saving.count(), out.tellp() >> 20);
}

/// Up to the first placement after it. Prints the time and the peak memory.
void restore(std::size_t nodes, const std::string& file) {
  Engine engine;
  Outcome outcome;
  const Seconds time = time_of([&] {
    std::ifstream in(file, std::ios::binary);
    JournalReader reader;
    std::optional<JournalItem> item;
    for (std::size_t size = 0; !item && (in >> size).ignore();) {
      std::string chunk(size, '\0');
      in.read(chunk.data(), static_cast<std::streamsize>(size));
      item = reader.read(chunk);
    }
    Snapshot snapshot = decode_snapshot(std::exchange(item, std::nullopt).value());
    verify(snapshot.image->jobs.size() == nodes * jobs_per_node, "the snapshot lacks jobs");
    engine.load(std::move(*snapshot.image));
    outcome = engine.step(
        std::make_shared<const Tick>(Tick{snapshot.tick + 1,
                                          snapshot.epoch + 1,
                                          snapshot.now,
                                          std::nullopt,
                                          {submit(nodes * jobs_per_node, {100}, 1, {})}}));
  });
  verify(
      outcome.decisions.size() == 1 && std::holds_alternative<Place>(outcome.decisions[0].payload),
      "the restored engine placed nothing");
  fmt::print("{:.1f} {}\n", time.count(), peak_mebibytes());
}

void measure(const std::vector<std::string>& words) {
  if (words[0] == "restore") {
    restore(std::stoul(words[1]), words[3]);
  } else {
    fill(std::stoul(words[1]), words[2], words[0], words[3]);
  }
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  return weir::bench::run_main(argc, argv, 4,
                               "plain|unsampled|gangs|bandwidth|restore NODES POLICY SNAPSHOT_FILE",
                               weir::bench::measure);
}
