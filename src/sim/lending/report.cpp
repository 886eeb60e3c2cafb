#include "sim/lending/report.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include "codec/text.hpp"

namespace weir::lending {
namespace {

using Json = nlohmann::ordered_json;

Figures total_of(const Result& result) {
  Figures total;
  for (const auto& [name, figures] : result.clusters) {
    total += figures;
  }
  return total;
}

double utilisation_of(const Figures& figures) {
  return figures.capacity > 0 ? (figures.owner_served + figures.useful) / figures.capacity : 0;
}

/// The baselines are the same clusters with no lending, and with every job started at once.
Json figures_json(const Figures& figures, const std::optional<Figures>& unlent,
                  const std::optional<Figures>& at_once) {
  Json json{{"utilisation", utilisation_of(figures)}};
  if (unlent && utilisation_of(*unlent) > 0) {
    json["gain"] = utilisation_of(figures) / utilisation_of(*unlent);
  }
  if (figures.owned_time > 0) {
    json["owners_served"] = 1 - (figures.short_time / figures.owned_time);
  }
  json.update({{"useful_gpu_hours", figures.useful},
               {"wasted_gpu_hours", figures.wasted},
               {"evictions", figures.evictions},
               {"refusals", figures.refusals}});
  if (figures.carbon > 0) {
    json["carbon_kg"] = figures.carbon;
  }
  if (at_once && at_once->carbon > 0) {
    json["carbon_saved"] = 1 - (figures.carbon / at_once->carbon);
  }
  if (figures.rentals > 0) {
    json.update({{"rentals", figures.rentals}, {"spent", figures.spent}});
  }
  return json;
}

Json variants_json(std::span<const Result> results) {
  // Of one cluster or, with no name, of all.
  const auto baseline = [&](std::string_view variant,
                            const std::string& cluster) -> std::optional<Figures> {
    const auto found = std::ranges::find(results, variant, &Result::variant);
    if (found == results.end() || (!cluster.empty() && !found->clusters.contains(cluster))) {
      return std::nullopt;
    }
    return cluster.empty() ? total_of(*found) : found->clusters.at(cluster);
  };
  Json variants = Json::object();
  for (const Result& result : results) {
    Json json = figures_json(total_of(result), baseline("no-lending", ""), baseline("at-once", ""));
    json.update({{"finished", result.finished}, {"late", result.late}});
    for (const auto& [name, figures] : result.clusters) {
      json["clusters"][name] =
          figures_json(figures, baseline("no-lending", name), baseline("at-once", name));
    }
    variants[std::string{result.variant}] = std::move(json);
  }
  return variants;
}

struct Heading {
  const char* title;
  const char* member;
  const char* form;
  double scale = 1;
};

constexpr auto headings =
    std::to_array<Heading>({{"UTILISATION", "utilisation", "{:.1f}%", 100},
                            {"GAIN", "gain", "x{:.2f}"},
                            {"OWNERS SERVED", "owners_served", "{:.3f}%", 100},
                            {"USEFUL GPU-H", "useful_gpu_hours", "{:.0f}"},
                            {"WASTED GPU-H", "wasted_gpu_hours", "{:.0f}"},
                            {"EVICTIONS", "evictions", "{:.0f}"},
                            {"CO2 KG", "carbon_kg", "{:.1f}"},
                            {"CO2 SAVED", "carbon_saved", "{:.1f}%", 100},
                            {"RENTALS", "rentals", "{:.0f}"},
                            {"SPENT", "spent", "{:.2f}"},
                            {"FINISHED", "finished", "{:.0f}"},
                            {"LATE", "late", "{:.0f}"}});

/// With the columns that some row has a figure for.
std::string table_of(const std::string& title,
                     const std::vector<std::pair<std::string, Json>>& items) {
  Rows rows{{title}};
  for (const auto& [name, figures] : items) {
    rows.push_back({name});
  }
  for (const Heading& heading : headings) {
    if (std::ranges::none_of(
            items, [&](const auto& item) { return item.second.contains(heading.member); })) {
      continue;
    }
    rows.front().emplace_back(heading.title);
    for (std::size_t index = 0; index < items.size(); ++index) {
      const Json& figures = items[index].second;
      rows[index + 1].push_back(
          figures.contains(heading.member)
              ? fmt::format(fmt::runtime(heading.form),
                            heading.scale * figures[heading.member].get<double>())
              : "-");
    }
  }
  return fmt::to_string(fmt::join(aligned(rows, '<' + std::string(headings.size(), '>')), "\n"));
}

}  // namespace

std::string study_json(const Study& study, std::uint64_t seed, std::span<const Result> results) {
  return Json{{"name", study.name},
              {"simulated", true},
              {"hours", in_hours(study.duration)},
              {"seed", seed},
              {"variants", variants_json(results)}}
      .dump();
}

std::string study_text(const Study& study, std::uint64_t seed, std::span<const Result> results) {
  const Json variants = variants_json(results);
  std::vector<std::pair<std::string, Json>> whole;
  std::vector<std::pair<std::string, Json>> parts;
  for (const auto& [name, figures] : variants.items()) {
    whole.emplace_back(name, figures);
  }
  for (const auto& [name, figures] : variants.front()["clusters"].items()) {
    parts.emplace_back(name, figures);
  }
  return fmt::format("{}: simulated for {}, with seed {}\n{}\n\n{}\n\n{}", study.name,
                     to_text(study.duration), seed, study.description, table_of("VARIANT", whole),
                     table_of("CLUSTER, UNDER " + whole.front().first, parts));
}

}  // namespace weir::lending
