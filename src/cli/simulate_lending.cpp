#include "cli/simulate_lending.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include "codec/text.hpp"
#include "connectors/file/output.hpp"
#include "sim/lending/report.hpp"

namespace weir {
namespace {

std::vector<lending::Variant> chosen_variants(const lending::Study& study,
                                              const std::vector<std::string>& wanted) {
  std::vector<lending::Variant> variants = lending::variants_of(study);
  std::vector<std::string_view> names(variants.size());
  std::ranges::transform(variants, names.begin(), &lending::Variant::name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError(
          fmt::format("--variants: {} is not one of {}", in_quotes(name), fmt::join(names, ", ")));
    }
  }
  std::erase_if(variants, [&](const lending::Variant& variant) {
    return !wanted.empty() && std::ranges::count(wanted, variant.name) == 0;
  });
  return variants;
}

}  // namespace

int simulate_lending(const SimulateOptions& options, std::optional<Duration> duration) {
  if (options.html || options.seeds > 1) {
    throw InputError(
        "simulate: a scenario with 'clusters' takes neither --html nor --seeds; try each --seed");
  }
  const std::filesystem::path file = options.scenario.value();
  const lending::Study study = lending::load_study(
      file, options.series ? std::filesystem::path{*options.series} : file.parent_path(), duration);
  const std::vector<lending::Variant> variants = chosen_variants(study, options.variants);

  std::vector<lending::Result> results(variants.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::clamp<std::size_t>(
      options.engine.threads.value_or(std::thread::hardware_concurrency()), 1, variants.size()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < variants.size(); index = next++) {
        results[index] = lending::run_study(study, variants[index], options.seed);
      }
    });
  }
  std::ranges::for_each(workers, &std::future<void>::get);
  write_line(options.json ? study_json(study, options.seed, results)
                          : study_text(study, options.seed, results));
  flush_output();
  return 0;
}

}  // namespace weir
