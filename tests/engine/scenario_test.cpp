// Replays every folder of tests/scenarios, and checks the invariants after each tick.
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "codec/config.hpp"
#include "codec/decision_codec.hpp"

#include "codec/image_codec.hpp"
#include "core/fleet/image.hpp"
#include "runtime/replayer.hpp"
#include "support.hpp"
#include "tests/engine/auditor.hpp"

namespace weir {
namespace {

using nlohmann::json;

std::filesystem::path scenarios_folder() {
  return std::filesystem::path(WEIR_SOURCE_DIR) / "tests" / "scenarios";
}

std::vector<std::string> scenario_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(scenarios_folder())) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> lines_of(const std::filesystem::path& file) {
  std::ifstream stream(file);
  BOOST_REQUIRE_MESSAGE(stream, "cannot read " << file);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

/// An expected decision names only the fields that matter, and only a part of its message.
bool matches(const json& expected, const json& actual, const std::string& key = {}) {
  if (expected.is_object()) {
    return std::ranges::all_of(expected.get_ref<const json::object_t&>(), [&](const auto& field) {
      return actual.contains(field.first) &&
             matches(field.second, actual[field.first], field.first);
    });
  }
  if (expected.is_array()) {
    return std::equal(expected.begin(), expected.end(), actual.begin(), actual.end(),
                      [](const json& one, const json& other) { return matches(one, other); });
  }
  if (key == "message") {
    return actual.get<std::string>().find(expected.get<std::string>()) != std::string::npos;
  }
  return expected == actual;
}

std::vector<std::string> replay_scenario(const std::filesystem::path& folder) {
  ReplaySettings settings{.auto_ack = exists(folder / "auto-ack")};
  if (exists(folder / "config.yaml")) {
    settings.policy = load_config(folder / "config.yaml").policy;
  }
  Engine engine;
  Engine restored;
  test::Auditor auditor;
  std::vector<std::string> published;
  Replayer replayer(
      engine, settings, [&](const auto& tick, const auto& outcome, const auto& rejects) {
        auditor.check(*tick, outcome);
        restore(restored, journalled(*tick, outcome));
        BOOST_REQUIRE_MESSAGE(encode_image(restored.view()) == encode_image(engine.view()),
                              "a restore differs at " << tick->number);
        for (const std::string& fault : engine.inspect().faults) {
          BOOST_ERROR("tick " << tick->number << ": " << fault);
        }
        const DecisionHeader header{"weir", tick->epoch, tick->number, tick->now.wall};
        for (const auto& part :
             {rejects.decisions(tick->number, outcome.next_index), outcome.decisions}) {
          for (const Decision& decision : part) {
            published.push_back(encode_decision(header, decision, Format::json));
          }
        }
      });
  for (const std::string& line : lines_of(folder / "events.jsonl")) {
    replayer.add(decode_event(line, Format::json));
  }
  replayer.flush();
  return published;
}

BOOST_DATA_TEST_CASE(scenario, boost::unit_test::data::make(scenario_names()), name) {
  const std::vector<std::string> actual = replay_scenario(scenarios_folder() / name);
  const std::vector<std::string> expected = lines_of(scenarios_folder() / name / "decisions.jsonl");
  for (std::size_t index = 0; index < std::max(actual.size(), expected.size()); ++index) {
    const std::string wanted = index < expected.size() ? expected[index] : "nothing more";
    const std::string got = index < actual.size() ? actual[index] : "nothing more";
    BOOST_REQUIRE_MESSAGE(index < std::min(actual.size(), expected.size()) &&
                              matches(json::parse(wanted), json::parse(got)),
                          "decision " << index + 1 << ": expected " << wanted << ", got " << got);
  }
}

}  // namespace
}  // namespace weir
