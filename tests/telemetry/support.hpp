// A translator with a small fleet, which tests feed with text.
#pragma once

#include <fmt/format.h>

#include "core/model/effect.hpp"
#include "telemetry/translator.hpp"
#include "tests/codec/config_file.hpp"
#include "tests/codec/support.hpp"

namespace weir::telemetry {

/// 1790000000 seconds since 1970.
inline constexpr WallTime start{std::chrono::seconds{1'790'000'000}};

inline constexpr std::string_view usual_node = R"({"node":{"name":"n1",
  "links":[{"name":"eth0","bandwidth":"10G"},{"name":"mlx5_0","bandwidth":"200G"},{"name":"pcie0","bandwidth":"500G"}],
  "cards":[{"name":"gpu0","uuid":"GPU-aa11","path":["pcie0","eth0"]},{"name":"gpu1","path":["pcie0"]}]}})";

class Bench {
 public:
  /// `settings` are those of a source, in YAML's braces.
  explicit Bench(const std::string& settings)
      : translator_(ConfigFile{}
                        .load(fmt::format("telemetry: [{{topic: t, {}}}]", settings))
                        .telemetry.at(0),
                    start, 100) {
    add(usual_node);
  }

  void add(std::string_view node) { atlas.follow(NodeSet{payload_of<SetNode>(node).node}); }

  /// Values with no time are of that second, and of the record's key.
  void put(std::string_view message, double second = 0, std::string_view key = "n1") {
    const WallTime time =
        start + std::chrono::round<Duration>(std::chrono::duration<double>{second});
    translator_.take(translator_.read(message, "here"), {.time = time, .key = key}, &atlas, time);
  }

  /// The samples since the last call, each as the JSON of its payload.
  std::string samples() {
    std::string all;
    for (const Event& event : translator_.samples()) {
      const std::string json = encode_event({.payload = event.payload}, Format::json);
      BOOST_TEST((payload_of<Sample>(json) == std::get<Sample>(event.payload)));
      all += json.substr(json.find(':') + 1, json.size() - json.find(':') - 2);
    }
    return all;
  }

  std::string after(std::string_view message, double second = 0, std::string_view key = "n1") {
    put(message, second, key);
    return samples();
  }

  std::string review(int second, int times = 1) {
    for (; times > 0; --times) {
      translator_.review(start + std::chrono::seconds{second});
    }
    return samples();
  }

  std::uint64_t count(Fate fate) {
    const auto& entries = translator_.tally().entries();
    return entries.contains(fate) ? entries.at(fate).count : 0;
  }

  std::string example(Fate fate) {
    return translator_.tally().entries().at(fate).examples.begin()->first;
  }

  Atlas atlas;

 private:
  Translator translator_;
};

inline std::string link_sample(std::string_view fields, std::string_view name = "eth0") {
  return fmt::format(R"({{"node":"n1","links":[{{"name":"{}",{}}}]}})", name, fields);
}

inline std::string card_sample(std::string_view fields, std::string_view node = "n1") {
  return fmt::format(R"({{"node":"{}","cards":[{{"name":"gpu0",{}}}]}})", node, fields);
}

}  // namespace weir::telemetry
