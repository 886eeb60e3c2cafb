// For scripts/bench-recovery: memory over a simulated week, and what a restore costs as the
// history grows. The real loop runs on a journal file in the folder given.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>

#include "connectors/file/local_journal.hpp"
#include "runtime/recovery.hpp"
#include "tests/runtime/churn.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int hours_a_day = 24;

void require(bool holds, const char* what) {
  if (!holds) {
    throw std::runtime_error(what);
  }
}

template <typename Hourly>
void run_in(const std::filesystem::path& folder, test::Churn& churn, int hours, Hourly hourly) {
  require(std::filesystem::create_directories(folder), "the folder is not empty");
  LocalJournal journal{folder / "journal.weir", churn};
  churn.run(journal, hours, [&](int hour) { hourly(hour, folder / "journal.weir"); });
  require(churn.refused == 0 && churn.ended > churn.placed / 2 && churn.placed > 0,
          "the jobs did not come and go");
}

void measure_memory(const std::filesystem::path& folder, int days) {
  test::Churn churn{1min};
  double second_day = 0;
  fmt::print("{:>4} {:>11} {:>8} {:>11} {:>14} {:>14}\n", "day", "jobs ended", "ticks", "heap, KiB",
             "against day 2", "journal, MiB");
  run_in(folder, churn, days * hours_a_day, [&](int hour, const std::filesystem::path& journal) {
    if (hour % hours_a_day != 0) {
      return;
    }
    const auto usage = ::mallinfo2();
    const double heap = static_cast<double>(usage.uordblks + usage.hblkhd) / 1024;
    second_day = hour == 2 * hours_a_day ? heap : second_day;
    fmt::print("{:>4} {:>11} {:>8} {:>11.0f} {:>14} {:>14}\n", hour / hours_a_day, churn.ended,
               churn.ticks, heap, second_day > 0 ? fmt::format("{:.3f}x", heap / second_day) : "",
               std::filesystem::file_size(journal) >> 20U);
  });
}

void restore_from_snapshot(JournalLog& log, std::uint64_t ticks) {
  Replica replica{log, 1};
  replica.catch_up(log.extent().end, {});
  require(replica.end().tick == ticks, "a restore ended early");
}

void restore_from_tick_1(JournalLog& log, std::uint64_t ticks) {
  History history{log};
  require(!history.open([](const Checkpoint&) { return false; }), "tick 1 is gone");
  Engine engine;
  for (std::uint64_t tick = 0; tick < ticks;) {
    if (std::optional<JournalEntry> entry = history.next()) {
      tick = entry->tick.number;
      engine.restore(std::make_shared<const Tick>(std::move(entry->tick)),
                     std::move(entry->effects));
    }
  }
}

template <typename Restore>
double least_time(Restore restore, const std::filesystem::path& journal, std::uint64_t ticks,
                  int tries) {
  Milliseconds least = Milliseconds::max();
  for (int count = 0; count < tries; ++count) {
    const auto start = std::chrono::steady_clock::now();
    JournalFileReader reader{journal};
    restore(reader, ticks);
    least = std::min<Milliseconds>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

/// Ended runs are soon forgotten here, so that the state has one size at every length of history.
void measure_restores(const std::filesystem::path& folder, int hours) {
  test::Churn churn{1min};
  churn.config.journal.retention = hours * 1h;
  churn.config.policy.placement.remember_ended = 1h;
  int next_hour = 2;
  double base = 0;
  fmt::print("{:>6} {:>8} {:>24} {:>24}\n", "hours", "ticks", "from a snapshot, ms",
             "from tick 1, ms");
  run_in(folder, churn, hours, [&](int hour, const std::filesystem::path& journal) {
    if (hour != next_hour) {
      return;
    }
    next_hour *= 4;
    const double quick = least_time(restore_from_snapshot, journal, churn.ticks, 25);
    const double whole = least_time(restore_from_tick_1, journal, churn.ticks, 3);
    base = base > 0 ? base : quick;
    fmt::print("{:>6} {:>8} {:>24} {:>24}\n", hour, churn.ticks,
               fmt::format("{:.1f} ({:.2f}x)", quick, quick / base),
               fmt::format("{:.0f} ({:.0f}x)", whole, whole / base));
  });
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  try {
    weir::require(argc == 3 && std::stoi(argv[2]) > 0, "usage: weir_bench_recovery FOLDER DAYS");
    const std::filesystem::path folder = argv[1];
    weir::measure_memory(folder / "memory", std::stoi(argv[2]));
    fmt::print("\n");
    weir::measure_restores(folder / "restores", 32);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir_bench_recovery: %s\n", error.what());
    return 1;
  }
}
