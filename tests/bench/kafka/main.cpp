// The program behind scripts/bench-kafka.
#include <algorithm>
#include <cstdio>
#include <map>
#include <span>
#include <vector>

#include "runtime/log.hpp"
#include "tests/bench/kafka/bench.hpp"

int main(int argc, char** argv) {
  using namespace weir::bench;
  const std::map<std::string, void (*)(const Setup&)> parts{{"pods", &measure_pods},
                                                            {"samples", &measure_samples},
                                                            {"latency", &measure_latency},
                                                            {"overload", &measure_overload}};
  try {
    std::vector<std::string> words(argv + 1, argv + argc);
    const bool small = std::erase(words, "--small") > 0;
    if (words.size() != 4 || !parts.contains(words[3])) {
      throw std::invalid_argument(
          "usage: weir_bench_kafka [--small] WEIR BROKER FOLDER pods|samples|latency|overload");
    }
    weir::set_log_threshold(weir::Severity::warning);
    parts.at(words[3])({.weir = words[0], .broker = words[1], .folder = words[2], .small = small});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir_bench_kafka: %s\n", error.what());
    return 1;
  }
}
